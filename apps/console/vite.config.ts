import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  build: {
    // The server's Content-Security-Policy allows no data: URLs.
    assetsInlineLimit: 0,
    // The first with light-dark(), so that it reaches the browser as written.
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    license: { fileName: "assets/licenses.txt" },
    reportCompressedSize: false,
  },
  server: { proxy: { "/api/": "http://127.0.0.1:8092" } },
});
