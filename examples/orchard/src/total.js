const taxRate = 0.07

/** In cents, rounded once. */
export const total = (basket) =>
  Math.round(basket.reduce((sum, { cents, quantity }) => sum + cents * quantity, 0) * (1 + taxRate))
