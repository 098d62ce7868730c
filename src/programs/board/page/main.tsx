import { render } from "preact"
import type { Frozen } from "../model.ts"
import { App } from "./App.tsx"
import { frozenFeed, liveFeed } from "./feed.ts"

const saved = document.getElementById("frozen")?.textContent
const feed = saved ? frozenFeed(JSON.parse(saved) as Frozen) : liveFeed
render(<App feed={feed} />, document.getElementById("board") ?? document.body)
