const normal = (status: string | null) => status?.trim().toLowerCase().replace(/[ -]/g, "_") ?? ""

export const isFinishedGoal = (status: string | null) => ["completed", "done"].includes(normal(status))

export const isDroppedGoal = (status: string | null) => ["cancelled", "superseded"].includes(normal(status))

export const isConfirmedGoal = (status: string | null) =>
  isFinishedGoal(status) || ["active", "confirmed", "approved", "in_progress"].includes(normal(status))

/**
 * Resolves a link to one of `keys`: the exact key, its bare anchor when that is unique,
 * or the key behind the absolute path that another machine gave it.
 */
export const linkResolver = (keys: ReadonlyArray<string>) => {
  const exact = new Set(keys)
  const byAnchor = new Map<string, Array<string>>()
  const anchorOf = (key: string) => key.slice(key.lastIndexOf("#") + 1)
  for (const key of exact) byAnchor.set(anchorOf(key), [...(byAnchor.get(anchorOf(key)) ?? []), key])

  return (link: string): string | undefined => {
    if (exact.has(link)) return link
    const anchor = anchorOf(link)
    const candidates = byAnchor.get(anchor) ?? []
    if (link.replace(/^#/, "") === anchor) return candidates.length === 1 ? candidates[0] : undefined
    const path = link.replaceAll("\\", "/")
    return candidates.filter((key) => path.endsWith(`/${key}`)).sort((a, b) => b.length - a.length)[0]
  }
}
