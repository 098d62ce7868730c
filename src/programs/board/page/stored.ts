// What the browser keeps over a reload. It may refuse to, and the page then goes on without.

const storeIn = (storage: () => Storage) => {
  const here = new Map<string, string | undefined>()
  const attempt = <A>(step: () => A) => {
    try {
      return step()
    } catch {
      return undefined
    }
  }
  return {
    get: (name: string) => (here.has(name) ? here.get(name) : (attempt(() => storage().getItem(name)) ?? undefined)),
    set: (name: string, value: string | undefined) => {
      here.set(name, value)
      attempt(() => (value === undefined ? storage().removeItem(name) : storage().setItem(name, value)))
    }
  }
}

export const preferences = storeIn(() => localStorage)

/** What was typed and not yet sent. It goes with the tab. */
export const drafts = storeIn(() => sessionStorage)
