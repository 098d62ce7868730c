// The search, the goal, the open item and the report's period live in the address, so that any view can be linked to.
import { useEffect, useState } from "preact/hooks"

export type Place = Readonly<Partial<Record<"q" | "goal" | "item" | "report", string>>>

const here = (): Place => Object.fromEntries(new URLSearchParams(location.hash.slice(1)))

export const linkTo = (change: Place) => {
  const parts = Object.entries({ ...here(), ...change }).filter(([, value]) => value !== undefined)
  return `#${new URLSearchParams(parts)}`
}

/** Unlike a link to a bare `#`, this keeps the scroll position. */
export const go = (change: Place, how: "pushState" | "replaceState" = "pushState") => {
  history[how](null, "", linkTo(change))
  dispatchEvent(new HashChangeEvent("hashchange"))
}

export const usePlace = () => {
  const [place, setPlace] = useState(here)
  useEffect(() => {
    const follow = () => setPlace(here())
    addEventListener("hashchange", follow)
    return () => removeEventListener("hashchange", follow)
  }, [])
  return place
}
