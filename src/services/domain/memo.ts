// Constants and pure functions that cost too much to work out at start-up, or twice.

export const lazy = <A extends object>(make: () => A) => {
  let made: A | undefined
  return () => (made ??= make())
}

export const memoized = <Key extends object, A>(compute: (key: Key) => A) => {
  const known = new WeakMap<Key, A>()
  return (key: Key) => {
    const value = known.get(key) ?? compute(key)
    known.set(key, value)
    return value
  }
}
