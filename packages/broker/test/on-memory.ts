import { type Engine, type EngineHost, openMemoryEngine } from "@varve/broker/engine";
import { systemClock } from "@varve/store";
import { runOn } from "./engines.ts";

// One memory engine outlives the brokers of a test, so that what they read at a start is tested too.
runOn({
  name: "memory",
  newStorage() {
    let kept: Engine | undefined;
    let current: Partial<EngineHost>;
    return {
      async open(host) {
        current = host;
        const clock = { ...systemClock, now: () => (current.clock ?? systemClock).now() };
        return lent((kept ??= openMemoryEngine({ ...host, clock })));
      },
    };
  },
});

/** Its close ends only this loan. */
function lent(engine: Engine) {
  const closed = openMemoryEngine();
  void closed.close();
  let target = engine;
  const close = async () => void (target = closed);
  return new Proxy(engine, {
    get(_, name) {
      if (name === "close" || name === Symbol.asyncDispose) return close;
      const value = Reflect.get(engine, name);
      if (typeof value !== "function") return value;
      const fromMemory = ["offsets", "isDropped", "topicIds", "stats"].includes(String(name));
      return (...args: unknown[]) => value.apply(fromMemory ? engine : target, args);
    },
  });
}
