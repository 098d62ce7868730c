import assert from "node:assert/strict"
import { total } from "./src/total.js"

assert.equal(total([{ cents: 50, quantity: 2 }]), 107)
console.log("two apples cost 107 cents")
assert.equal(total([]), 0)
console.log("an empty basket costs 0")
