// Whether two tasks may touch the same files, as far as their `paths` say.
import picomatch from "picomatch"

const mayReach = (pattern: string, other: string) => {
  const [own, its] = [picomatch.scan(pattern), picomatch.scan(other)]
  const base = own.base.replace(/\/$/, "")
  if (own.isGlob && !its.isGlob && /\.\w+$/.test(other)) return picomatch.isMatch(other, pattern, { dot: true })
  return base === "" || base === "." || `${its.base}/`.startsWith(`${base}/`)
}

/** Two patterns overlap if the folder of one lies within the other's. Work that names no paths overlaps nothing. */
export const pathsOverlap = (some: ReadonlyArray<string>, others: ReadonlyArray<string>): boolean =>
  some.some((one) => others.some((other) => mayReach(one, other) || mayReach(other, one)))
