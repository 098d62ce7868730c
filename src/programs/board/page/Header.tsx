import { useState } from "preact/hooks"
import type { Card } from "../model.ts"
import type { View } from "./feed.ts"
import { go } from "./place.ts"
import { dateOf } from "./words.ts"

const ThemeSwitch = () => {
  const [dark, setDark] = useState<boolean>()
  const flip = () => {
    const next = !(dark ?? matchMedia("(prefers-color-scheme: dark)").matches)
    document.documentElement.style.colorScheme = next ? "dark" : "light"
    setDark(next)
  }
  return (
    <button class="icon" onClick={flip} aria-label="Switch between light and dark" title="Light or dark">
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <circle cx="8" cy="8" r="6.25" />
        <path d="M8 1.75a6.25 6.25 0 0 1 0 12.5z" fill="currentColor" />
      </svg>
    </button>
  )
}

const Search = ({ query, best }: { query: string; best: Card | undefined }) => {
  const onKeyDown = (event: KeyboardEvent) => {
    // While Chinese is being composed, these keys belong to the input method.
    if (event.isComposing) return
    if (event.key === "Enter" && query && best) go({ item: best.key })
    else if (event.key === "ArrowDown") document.querySelector<HTMLElement>(".card")?.focus()
    else return
    event.preventDefault()
  }
  return (
    <div class="search" role="search">
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <circle cx="7" cy="7" r="4.75" />
        <path d="m10.5 10.5 3.5 3.5" />
      </svg>
      <input
        id="search"
        type="search"
        aria-label="Search the work"
        placeholder="Search by key, title or agent"
        autocomplete="off"
        value={query}
        onInput={({ currentTarget }) => go({ q: currentTarget.value || undefined }, "replaceState")}
        onKeyDown={onKeyDown}
      />
      {!query && <kbd aria-hidden="true">/</kbd>}
    </div>
  )
}

export const Header = ({ view, frozen, ...search }: { view: View; frozen: boolean } & Parameters<typeof Search>[0]) => {
  const pulse = view.board?.pulse
  const [tone, link] = frozen
    ? ["dropped", `Snapshot of ${dateOf(view.now)}`]
    : view.problem
      ? ["blocked", "Not up to date"]
      : pulse
        ? ["verified", "Live"]
        : ["dropped", "Reading"]
  return (
    <header class="top">
      <svg class="mark" viewBox="0 0 16 16" aria-hidden="true">
        <rect x="1" y="2" width="4" height="12" rx="1.2" />
        <rect x="6" y="2" width="4" height="8.5" rx="1.2" />
        <rect x="11" y="2" width="4" height="5" rx="1.2" />
      </svg>
      <h1>{pulse?.project ?? "AWR"}</h1>
      {pulse?.branch && <span class="pill dropped">branch {pulse.branch}</span>}
      <span class={`link dotted ${tone}`} role="status">
        {link}
      </span>
      <Search {...search} />
      <ThemeSwitch />
    </header>
  )
}
