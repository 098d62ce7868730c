// The work itself, which a real host leaves to its agent: the orchard's CART-2, and a check of it.
import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"

const check = `import assert from "node:assert/strict"
import { writeFileSync } from "node:fs"
import { total } from "./src/total.js"

const seen = { apples: total([{ cents: 100, quantity: 2 }]), empty: total([]) }
assert.deepEqual(seen, { apples: 214, empty: 0 })
if (process.argv[2]) writeFileSync(process.argv[2], JSON.stringify(seen))
console.log("2 cases pass")
`

export const implement = (project, percent = 7) => {
  const subtotal = "basket.reduce((sum, { cents, quantity }) => sum + cents * quantity, 0)"
  mkdirSync(join(project, "src"), { recursive: true })
  writeFileSync(join(project, "package.json"), '{ "type": "module" }\n')
  writeFileSync(join(project, "check.js"), check)
  writeFileSync(
    join(project, "src/total.js"),
    `export const total = (basket) => Math.round((${subtotal} * ${100 + percent}) / 100)\n`
  )
}

export const sources = ["check.js", "package.json", "src/total.js"]

export const checksOf = ({ apples, empty }) => [
  { name: "tax", passed: apples === 214, details: `2 apples cost ${apples}`, criteria: ["The total includes 7% tax"] },
  { name: "empty", passed: empty === 0, details: `It costs ${empty}`, criteria: ["An empty basket costs nothing"] }
]
