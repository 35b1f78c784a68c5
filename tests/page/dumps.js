// Writes the dumps that no fixture can be: hostile, damaged or huge.

import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";

export const folder = mkdtempSync(join(tmpdir(), "heapglass-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export const fixture = (path) => join(import.meta.dirname, "../fixtures", path);
export const unpacked = (name) => gunzipSync(readFileSync(fixture(`${name}/heap.hprof.gz`)));

export function save(name, bytes) {
  writeFileSync(join(folder, name), bytes);
  return join(folder, name);
}

const number = (value, bytes) => Buffer.from(value.toString(16).padStart(2 * bytes, "0"), "hex");
const header = (tag, length) => Buffer.concat([number(tag, 1), number(0, 4), number(length, 4)]);
const byteArray = (address, length) =>
  Buffer.concat([number(0x23, 1), number(address, 8), number(1, 4), number(length, 4), number(8, 1)]);
const wide = (text) => Buffer.from(text, "utf16le").swap16().toString("latin1");
const FILE_HEADER = Buffer.concat([Buffer.from("JAVA PROFILE 1.0.2\0"), number(8, 4), number(0, 8)]);

/** Arrays of a mebibyte each, mostly holes in the file. Each starts with its number, over and over. */
export function saveHuge(name, arrays) {
  const path = save(name, FILE_HEADER);
  const file = openSync(path, "r+");
  const length = 2 ** 20;
  let at = FILE_HEADER.length;
  for (let index = 0; index < arrays; index++) {
    const text = Buffer.alloc(256, `#${index} `);
    const start = Buffer.concat([header(0x1c, 18 + length), byteArray(8 + index * (length + 16), length), text]);
    writeSync(file, start, 0, start.length, at);
    at += 9 + 18 + length;
  }
  writeSync(file, header(0x2c, 0), 0, 9, at);
  closeSync(file);
  return path;
}

/** The same in gzip, with a member for each array, as the JVM packs a dump. */
export function savePackedHuge(name, arrays) {
  const length = 2 ** 20;
  const zeros = gzipSync(Buffer.alloc(length));
  const start = (index) => Buffer.concat([header(0x1c, 18 + length), byteArray(8 + index * (length + 16), length)]);
  const members = Array.from({ length: arrays }, (_, index) => [gzipSync(start(index)), zeros]).flat();
  return save(name, Buffer.concat([gzipSync(FILE_HEADER), ...members, gzipSync(header(0x2c, 0))]));
}

/** Empty arrays, more than an element can be made tall for. The last is at `16 * count`. */
export function saveMany(name, count) {
  const body = Buffer.alloc(18 * count, byteArray(0, 0));
  for (let index = 0; index < count; index++) body.writeUInt32BE(16 * (index + 1), 18 * index + 5);
  return save(name, Buffer.concat([FILE_HEADER, header(0x1c, body.length), body, header(0x2c, 0)]));
}

/** A root holds two arrays, which both hold `count` arrays of 8 bytes. Those read "leaf 000" to "leaf 999", in turn. */
export function saveShared(name, count) {
  const start = (address, length) =>
    Buffer.concat([number(0x22, 1), number(address, 8), number(1, 4), number(length, 4), number(8, 8)]);
  const leaves = Buffer.alloc(26 * count, Buffer.concat([byteArray(0, 8), Buffer.from("leaf 000")]));
  const elements = Buffer.alloc(8 * count);
  for (let index = 0; index < count; index++) {
    leaves.writeUInt32BE(24 * (index + 1), 26 * index + 5);
    leaves.write(String(index % 1000).padStart(3, "0"), 26 * index + 23);
    elements.writeUInt32BE(24 * (index + 1), 8 * index + 4);
  }
  const [left, right, root] = [0, 1, 2].map((place) => 24 * (count + 1) + place * (16 + 4 * count));
  const body = Buffer.concat([
    ...[number(0xff, 1), number(root, 8), leaves, start(left, count), elements, start(right, count), elements],
    ...[start(root, 2), number(left, 8), number(right, 8)],
  ]);
  return save(name, Buffer.concat([FILE_HEADER, header(0x1c, body.length), body, header(0x2c, 0)]));
}

/** A real dump in which two classes, a string and a thread have other names of the same length. */
export function saveHostile(name) {
  const text = unpacked("jdk8-parallel")
    .toString("latin1")
    .replaceAll("shop/RequestContext", "<img src=x id=evil>")
    .replaceAll("shop/TreeNode", "=SUM(A1:A999)")
    .replaceAll(wide("Free shipping on all orders"), wide("=1+1</td><img src=x id=evil"))
    .replaceAll(wide("Signal Dispatcher"), wide("=<i id=evil>x</i>"));
  return save(name, Buffer.from(text, "latin1"));
}
