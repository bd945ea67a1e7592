// Numbers and times in words.

import { now } from "./api.js";

const UNITS = [
  [86_400_000, "d"],
  [3_600_000, "h"],
  [60_000, "min"],
];

export function duration(ms) {
  const [size, unit] = UNITS.find(([size]) => ms >= 2 * size) ?? (ms >= 1000 ? [1000, "s"] : [1, "ms"]);
  return `${Math.floor(Math.max(0, ms) / size)} ${unit}`;
}

/** How long it is since a time, in whole seconds at the least. */
export function age(time) {
  const ms = now() - new Date(time);
  return ms < 1000 ? "0 s" : duration(ms);
}

export const dateAndTime = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });

export const count = (number) => number.toLocaleString("en");

export const counted = (number, one, many = one + "s") => `${count(number)} ${number === 1 ? one : many}`;

export function bytes(size) {
  const power = Math.min(4, Math.floor(Math.log2(size || 1) / 10));
  return power === 0 ? `${size} B` : `${(size / 1024 ** power).toFixed(1)} ${" KMGT"[power]}iB`;
}
