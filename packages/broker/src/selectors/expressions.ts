import { likeMatcher } from "./like.ts";
import {
  calculate,
  compare,
  type Comparison,
  type Operation,
  toTruth,
  type Value,
} from "./values.ts";

export type Expression = (lookUp: (name: string) => Value) => Value;

export function constant(value: Value): Expression {
  return () => value;
}

export function header(name: string): Expression {
  return (lookUp) => lookUp(name);
}

export function not(operand: Expression): Expression {
  return (lookUp) => {
    const truth = toTruth(operand(lookUp));
    return truth === undefined ? undefined : !truth;
  };
}

export function junction(word: "AND" | "OR", operands: readonly Expression[]): Expression {
  const decisive = word === "OR";
  return (lookUp) => {
    let unknown = false;
    for (const operand of operands) {
      const truth = toTruth(operand(lookUp));
      if (truth === decisive) return decisive;
      unknown ||= truth === undefined;
    }
    return unknown ? undefined : !decisive;
  };
}

export function comparison(symbol: Comparison, left: Expression, right: Expression): Expression {
  return (lookUp) => compare(symbol, left(lookUp), right(lookUp));
}

export function arithmetic(
  first: Expression,
  steps: readonly (readonly [Operation, Expression])[],
): Expression {
  return (lookUp) => {
    let value = first(lookUp);
    for (const [operation, operand] of steps) value = calculate(operation, value, operand(lookUp));
    return value;
  };
}

/** JMS defines NOT BETWEEN as `< low OR > high`, so text that is no number is in neither. */
export function between(
  operand: Expression,
  [low, high]: readonly [Expression, Expression],
  negated: boolean,
): Expression {
  return (lookUp) => {
    const value = operand(lookUp);
    const first = compare(negated ? "<" : ">=", value, low(lookUp));
    if (first === negated) return negated;
    const second = compare(negated ? ">" : "<=", value, high(lookUp));
    return second === negated || first !== undefined ? second : undefined;
  };
}

export function among(operand: Expression, members: readonly Value[]): Expression {
  const texts = new Set(members.filter((member) => typeof member === "string"));
  const numbers = members.filter((member) => typeof member !== "string");
  return (lookUp) => {
    const value = operand(lookUp);
    if (value === undefined) return undefined;
    if (typeof value === "string" && texts.has(value)) return true;
    const rest = typeof value === "string" ? numbers : members;
    return rest.some((member) => compare("=", value, member));
  };
}

export function like(operand: Expression, pattern: readonly number[]): Expression {
  const matches = likeMatcher(pattern);
  return (lookUp) => {
    const value = operand(lookUp);
    return value === undefined ? undefined : typeof value === "string" && matches(value);
  };
}

export function isNull(operand: Expression): Expression {
  return (lookUp) => operand(lookUp) === undefined;
}
