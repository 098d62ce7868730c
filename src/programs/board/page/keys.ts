// Shortcuts. Everything can be reached with Tab as well.

const stopsIn = (within: ParentNode) => [...within.querySelectorAll<HTMLElement>("[data-stop]")]

const step = (by: number) => {
  const stops = stopsIn(document)
  const at = stops.findIndex((stop) => stop === document.activeElement)
  return stops[at < 0 ? 0 : at + by]
}

/** The card at the same height in the next lane that has any. */
const across = (by: number) => {
  const lanes = [...document.querySelectorAll(".lane")].map(stopsIn).filter((stops) => stops.length > 0)
  const at = lanes.findIndex((stops) => stops.some((stop) => stop === document.activeElement))
  const row = lanes[at]?.findIndex((stop) => stop === document.activeElement)
  return row === undefined ? undefined : (lanes[at + by]?.[row] ?? lanes[at + by]?.at(-1))
}

const targets: Partial<Record<string, () => HTMLElement | null | undefined>> = {
  "/": () => document.getElementById("search"),
  j: () => step(1),
  k: () => step(-1),
  h: () => across(-1),
  l: () => across(1)
}
const arrows: Partial<Record<string, string>> = { ArrowDown: "j", ArrowUp: "k", ArrowLeft: "h", ArrowRight: "l" }

export const onShortcut = (event: KeyboardEvent) => {
  // The key belongs to where it was pressed, even if that has since passed the focus on.
  const pressedIn = event.target instanceof Element ? event.target : undefined
  if (event.ctrlKey || event.metaKey || event.altKey || pressedIn?.matches("input, select")) return
  if (document.querySelector("dialog[open]")) return
  // Away from a card, the arrows go on scrolling the page.
  const target = targets[(pressedIn?.matches("[data-stop]") && arrows[event.key]) || event.key]?.()
  if (!target) return
  event.preventDefault()
  target.focus()
}
