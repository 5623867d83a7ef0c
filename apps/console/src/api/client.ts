import type { Api } from "@varve/server/api";
import { hc } from "hono/client";

export const api = hc<Api>("/").api.v1;
