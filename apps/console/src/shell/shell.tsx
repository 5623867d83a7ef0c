import "./shell.css";
import type { ReactNode } from "react";
import { NavLink, Outlet } from "react-router";
import mark from "./mark.svg";
import { ThemePicker } from "./theme-picker.tsx";

export function Shell(): ReactNode {
  return (
    <>
      <header className="masthead">
        <div>
          <span className="brand">
            <img src={mark} alt="" width={22} height={22} />
            Varve
          </span>
          <nav aria-label="Pages">
            <NavLink to="/storage">Storage</NavLink>
          </nav>
          <ThemePicker />
        </div>
      </header>
      <main>
        <Outlet />
      </main>
    </>
  );
}
