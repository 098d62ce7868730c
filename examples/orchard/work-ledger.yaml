# The work of a small fruit shop's web checkout.
goals:
  - id: checkout
    title: Customers pay the right amount
    status: active
    success_criteria:
      - The total at checkout matches the receipt

work_items:
  - id: CART-1
    title: Sum the basket
    status: done
    goal: checkout
    acceptance: [The subtotal is the sum of price times quantity]

  - id: CART-2
    title: Add tax to the total
    status: ready # agreed with the accountant
    priority: high
    goal: checkout
    depends_on: [CART-1]
    paths: [src/total.js]
    acceptance:
      - The total includes 7% tax
      - An empty basket costs nothing
    next_action: Write a failing test for a basket of two apples

  - id: CART-3
    title: Print the tax on the receipt
    status: planned
    goal: checkout
    depends_on: [CART-2]
    paths: [src/receipt.js]
    acceptance: [The receipt shows the tax on its own line]
    next_action: Add a tax line under the subtotal
