import { btree } from "./btree.ts";
import { classicLevel } from "./classic-level.ts";
import { lmdb } from "./lmdb.ts";

export const SYSTEMS = { Varve: btree, "classic-level": classicLevel, lmdb };

export type SystemName = keyof typeof SYSTEMS;
