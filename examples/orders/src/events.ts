import { defineTopic } from "@varve/client";
import { z } from "zod";

const orderId = z.int().positive();
const cents = z.int().positive();

export const OrderEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("placed"), orderId, cents, country: z.string() }),
  z.object({ type: z.literal("paid"), orderId, cents }),
  z.object({ type: z.literal("expired"), orderId }),
]);
export type OrderEvent = z.infer<typeof OrderEvent>;

export const orders = defineTopic("orders", { schema: OrderEvent, key: (e) => `${e.orderId}` });
