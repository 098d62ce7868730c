/** The length of a seeded run: short in `npm test`, and long when `test/long/properties.suite.ts` repeats it. */
export const runLength = ({ short, long }) => (import.meta.env.MODE === "suite" ? long : short)
