// The examples that the module was checked against. Run with `node --test`.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import test from "node:test";

import { call, errorNames, exported, jsonText } from "./calling.mjs";

const read = (name) => readFileSync(new URL(name, import.meta.url), "utf8");
const { main } = JSON.parse(read("package.json"));
const implementation = await import(`./${main}`);

/** `actual`, with each number that is near enough replaced by the expected one. */
function snapped(actual, expected, tolerance) {
  if (typeof actual === "number" && typeof expected === "number") {
    const slack = tolerance ? Math.max(tolerance.rel * Math.abs(expected), tolerance.abs) : 0;
    const rounding = slack && Number.EPSILON * Math.max(Math.abs(actual), Math.abs(expected));
    return Math.abs(actual - expected) <= slack + rounding ? expected : actual;
  }
  if (actual === null || typeof actual !== "object") return actual;
  if (Array.isArray(actual)) return actual.map((item, index) => snapped(item, expected?.[index], tolerance));
  return Object.fromEntries(
    Object.entries(actual).map(([key, item]) => [key, snapped(item, expected?.[key], tolerance)]),
  );
}

const examples = JSON.parse(read("examples.json"));
for (const [index, example] of examples.entries()) {
  test(`example ${index}: ${example.function}`, async () => {
    const target = exported(implementation, example.function);
    assert.ok(target, "the function is not exported");
    if (example.raises) {
      await assert.rejects(call(target, example), (error) => errorNames(error).includes(example.raises));
    } else {
      const actual = JSON.parse(jsonText(await call(target, example)));
      assert.deepEqual(snapped(actual, example.expected, example.tolerance), example.expected);
    }
  });
}

test("the module is the one that was checked", () => {
  // Git and editors may change line ends, which changes nothing that was checked.
  const bare = read(main).replaceAll("\r\n", "\n");
  const forms = [read(main), bare, bare.replaceAll("\n", "\r\n")];
  const digests = forms.map((text) => createHash("sha256").update(text).digest("hex"));
  assert.ok(digests.includes(JSON.parse(read("provenance.json")).files_sha256[main]), `${main} has changed`);
});
