"use strict";

function formatValue(value, digits = 4) {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e9)) {
    return Number(value.toPrecision(digits)).toExponential().replace("+", "");
  }
  const rounded = size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits));
  return rounded.toLocaleString("en-US", { maximumFractionDigits: 12 });
}

// Multiples of 1, 2 or 5 times a power of ten: at most about `count` of them.
function roundTicks(low, high, count, leastStep) {
  const least = Math.max((high - low) / count, leastStep);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, i) => (first + i) * step + 0);
}

// The ends are exponents of ten.
function logTicks(low, high, count) {
  if (high - low < 1) return roundTicks(10 ** low, 10 ** high, count, 0);
  if (high - low > count / 2.5) return roundTicks(low, high, count, 1).map((power) => 10 ** power);
  return roundTicks(low - 1, high, Infinity, 1)
    .flatMap((power) => [1, 2, 5].map((factor) => factor * 10 ** power))
    .filter((tick) => tick >= 10 ** low && tick <= 10 ** high);
}

// Maps values to the pixels from `from` to `to`, with a tick about every `spacing` pixels.
function numberScale(values, { log, from, to, spacing }) {
  const warp = log ? Math.log10 : (value) => value;
  let low = values.reduce((least, value) => Math.min(least, warp(value)), Infinity);
  let high = values.reduce((most, value) => Math.max(most, warp(value)), -Infinity);
  if (values.length === 0) [low, high] = [0, 1];
  const isFlat = high - low <= Math.abs(high) * 1e-9;
  const margin = isFlat ? Math.abs(high) / 10 || 1 : (high - low) / 25;
  low -= margin;
  high += margin;
  const count = Math.max(3, Math.abs(to - from) / spacing);
  const leastStep = values.every(Number.isInteger) ? 1 : 0;
  const label = (value) => formatValue(value, 7);
  return {
    place: (value) => from + ((warp(value) - low) / (high - low)) * (to - from),
    ticks: log ? logTicks(low, high, count) : roundTicks(low, high, count, leastStep),
    label,
    describe: label,
  };
}

function categoryScale(names, { from, to }) {
  const width = (to - from) / names.length;
  const room = Math.max(3, Math.floor(width / 7));
  return {
    place: (index) => from + (index + 0.5) * width,
    ticks: names.map((_, index) => index),
    label: (i) => (names[i].length > room ? `${names[i].slice(0, room - 1)}…` : names[i]),
    describe: (index) => names[index],
  };
}
