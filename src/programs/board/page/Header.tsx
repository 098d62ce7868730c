import { useBoard } from "./board.ts"
import { problemsOf } from "./feed.ts"
import { go, linkTo, type Place } from "./place.ts"
import { preferences } from "./stored.ts"
import { dateOf } from "./words.ts"

export const applyTheme = () => void (document.documentElement.style.colorScheme = preferences.get("theme") ?? "")

const flipTheme = () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"
  const next = (preferences.get("theme") ?? system) === "dark" ? "light" : "dark"
  // Going back to the system's theme means following it again.
  preferences.set("theme", next === system ? undefined : next)
  applyTheme()
}

/** What to do with the first result, once it is there. */
export type FirstResult = "focus" | "open"

const Search = ({ query, onFirst }: { query: string; onFirst: (what: FirstResult) => void }) => {
  const onKeyDown = (event: KeyboardEvent) => {
    // While Chinese is being composed, these keys belong to the input method.
    if (event.isComposing) return
    if (event.key === "Enter" && query.trim()) onFirst("open")
    else if (event.key === "ArrowDown") onFirst("focus")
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
        placeholder="Key, title or agent"
        autocomplete="off"
        value={query}
        onInput={({ currentTarget }) => go({ q: currentTarget.value || undefined, report: undefined }, "replaceState")}
        onKeyDown={onKeyDown}
      />
      {!query && <kbd aria-hidden="true">/</kbd>}
    </div>
  )
}

/** Whether what is shown is the project as it is now. */
export const Freshness = () => {
  const { feed, view } = useBoard()
  const [tone, words] = feed.frozen
    ? ["dropped", `Snapshot of ${dateOf(view.now)}`]
    : problemsOf(view).length > 0
      ? ["blocked", "Not up to date"]
      : view.pulse
        ? ["verified", feed.control ? "Live" : "Live, read only"]
        : ["dropped", "Reading"]
  return (
    <span class={`link dotted ${tone}`} role="status">
      {words}
    </span>
  )
}

export const Header = ({ place, onFirst }: { place: Place; onFirst: (what: FirstResult) => void }) => {
  const { pulse } = useBoard().view
  const isReport = place.report !== undefined
  return (
    <header class="top">
      <div class="project">
        <svg class="mark" viewBox="0 0 16 16" aria-hidden="true">
          <rect x="1" y="2" width="4" height="12" rx="1.2" />
          <rect x="6" y="2" width="4" height="8.5" rx="1.2" />
          <rect x="11" y="2" width="4" height="5" rx="1.2" />
        </svg>
        <h1>{pulse?.project ?? "AWR"}</h1>
        {pulse?.branch && <span class="pill dropped">branch {pulse.branch}</span>}
        <Freshness />
      </div>
      <nav class="tabs" aria-label="Views">
        <a href={linkTo({ report: undefined })} aria-current={!isReport && "page"}>
          Board
        </a>
        <a href={linkTo({ report: place.report ?? "1d" })} aria-current={isReport && "page"}>
          Report
        </a>
      </nav>
      <Search query={place.q ?? ""} onFirst={onFirst} />
      <button class="icon" onClick={flipTheme} aria-label="Switch between light and dark" title="Light or dark">
        <svg viewBox="0 0 16 16" aria-hidden="true">
          <circle cx="8" cy="8" r="6.25" />
          <path d="M8 1.75a6.25 6.25 0 0 1 0 12.5z" fill="currentColor" />
        </svg>
      </button>
    </header>
  )
}
