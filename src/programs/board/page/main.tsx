import { render } from "preact"
import type { Control, Frozen } from "../model.ts"
import { App } from "./App.tsx"
import { frozenFeed, liveFeed } from "./feed.ts"
import { applyTheme } from "./Header.tsx"

const embedded = (id: string): unknown => JSON.parse(document.getElementById(id)?.textContent ?? "null") ?? undefined

const frozen = embedded("frozen") as Frozen | undefined
const feed = frozen ? frozenFeed(frozen) : liveFeed(embedded("control") as Control | undefined)
applyTheme()
render(<App feed={feed} />, document.getElementById("board") ?? document.body)
