// A shop's project after a morning's work by five agents: something of everything that the board shows.
import { join } from "node:path"
import { stringify } from "yaml"
import { fakeClock, fakeSupervisor } from "../../src/layers/Test.ts"
import { minutes, projectAt, temporaryFolder } from "./project.ts"

const goals = {
  checkout: "Customers pay the right amount",
  delivery: "Orders arrive on the promised day",
  china: "The shop opens in China"
}

// Key, title, status, priority, dependencies and criteria. The key's prefix gives the goal.
const items = [
  ["CART-1", "Sum the basket", "done", "P1", [], "The subtotal is the sum of price times quantity"],
  [
    "CART-2",
    "Add tax to the total",
    "ready",
    "P0",
    ["CART-1"],
    "The total includes 7% tax",
    "An empty basket costs nothing"
  ],
  ["CART-3", "Print the tax on the receipt", "ready", "P1", ["CART-2"], "The receipt shows the tax on its own line"],
  [
    "CART-4",
    "Apply discount codes",
    "ready",
    "P0",
    ["CART-2"],
    "A code lowers the total before tax",
    "An expired code is refused with its date"
  ],
  ["CART-5", "Refund part of an order", "ready", "P1", ["CART-3", "CART-4"], "A refund returns the tax that was paid"],
  ["CART-6", "Take card payments", "ready", "P0", ["CART-2"], "A test card is charged once"],
  ["CART-7", "Email the receipt", "ready", "P2", ["CART-3"], "The email matches the printed receipt"],
  ["CART-8", "Keep the basket between visits", "ready", "P2", [], "A basket survives a restart"],
  ["SHIP-1", "Check the postcode", "ready", "P1", [], "An unknown postcode is refused"],
  ["SHIP-2", "Offer delivery slots", "ready", "P1", ["SHIP-1"], "A full slot is not offered"],
  ["SHIP-3", "Print courier labels", "ready", "P1", ["SHIP-1"], "A label carries the order number"],
  ["SHIP-4", "Warn when a delivery is late", "ready", "P2", ["SHIP-2"], "The customer hears within an hour"],
  ["SHIP-5", "Price delivery by weight", "ready", "P1", [], "Five kilos cost the second rate"],
  ["ZH-1", "Move the texts out of the templates", "done", "P1", [], "No template holds English text"],
  ["ZH-2", "翻译结账页面", "ready", "P1", ["ZH-1"], "结账页面没有英文"],
  ["ZH-3", "Show prices in yuan", "ready", "P2", ["ZH-1"], "Prices carry the ¥ sign"]
]

const ledger = stringify({
  goals: Object.entries(goals).map(([id, title]) => ({ id, title, status: "active", success_criteria: [title] })),
  work_items: items.map(([id, title, status, priority, depends_on, ...acceptance]) => ({
    ...{ id, title, status, priority, depends_on, acceptance },
    goal: { CART: "checkout", SHIP: "delivery", ZH: "china" }[id.split("-")[0]],
    next_action: "Write a failing test"
  }))
})

/** Its clock ends at the present, so the built program sees the same ages. */
export const busyShop = async () => {
  const root = join(temporaryFolder(), "orchard")
  const time = fakeClock(Date.now() - minutes(180))
  const supervisor = fakeSupervisor((command) => Number(command.includes("discounts")))
  const shop = projectAt(root, { time, edges: { supervisor } })
  shop.write("work-ledger.yaml", ledger)
  shop.write("RULES.md", "## Round once\n\nRound money only at the last step, never per item.\n")
  shop.write("src/total.js", "export const total = () => 0\n")
  await shop.json("init", "--accept")

  const after = (count, agent, ...args) => (time.advance(minutes(count)), shop.as(agent).json(...args))
  const finish = async (agent, key, ...seen) => {
    await after(5, agent, "start", key)
    await after(20, agent, "verify", "--", "npm", "test")
    await after(2, agent, "done", ...seen.flatMap((text, at) => ["--check", `${at + 1}=${text}`]))
  }
  await finish("backend", "CART-2", "Two apples at 1.00 come to 2.14", "The empty basket gives 0.00")
  await finish("logistics", "SHIP-1", "00000 is refused with a message")
  await finish("frontend", "CART-3", "The receipt has a line for tax")
  await after(5, "payments", "start", "CART-6")
  await after(15, "payments", "stop", "--blocked", "The payment provider has not sent the sandbox account")
  await after(20, "translator", "start", "ZH-2")
  await after(7, "translator", "save", "--did", "已翻译购物车", "--next", "翻译付款表单")
  await after(10, "backend", "start", "CART-4")
  await after(4, "logistics", "start", "SHIP-2")
  await after(
    12,
    "backend",
    "save",
    "--did",
    "Codes lower the total",
    "--next",
    "Refuse expired codes",
    "--open-loop",
    "Two codes on one order are untested"
  )
  await after(3, "frontend", "start", "CART-8")
  await after(
    9,
    "logistics",
    "save",
    "--next",
    "Hide full slots",
    "--ask",
    "Do we deliver on Sundays, or only Monday to Saturday?"
  )
  await after(6, "payments", "start", "CART-7")
  await after(3, "frontend", "save", "--did", "The basket is stored", "--next", "Restore it on load")
  time.advance(minutes(2))
  await shop.as("backend").refusal("verify", "--", "npm", "test", "--", "discounts")
  await after(2, "payments", "save", "--next", "Attach the receipt as PDF")
  return shop
}
