// The sections of an item that come from the journal.
import { useState } from "preact/hooks"
import type { Item } from "../model.ts"
import { Offers } from "./Actions.tsx"
import { Output } from "./Output.tsx"
import { Age, Command, Copy, Paged, Part } from "./parts.tsx"
import { figure } from "./words.ts"

const Rest = ({ command }: { command?: string }) =>
  command ? (
    <p class="quiet">
      Older ones are left out here: <Command text={command} />
    </p>
  ) : null

const runTones = { running: "current", succeeded: "verified", failed: "blocked", unknown: "waiting" }

export const Criteria = ({ item }: { item: Item }) => (
  <Part name="Criteria">
    <ol class="criteria">
      {item.criteria.map(({ text, verified, seen }, at) => (
        <li>
          <span
            class={verified ? "tick verified" : "tick"}
            role="img"
            aria-label={verified ? "Verified" : "Not verified"}
          >
            {verified ? "✓" : at + 1}
          </span>
          <div>
            {text}
            {seen && <p class="quiet">{seen}</p>}
          </div>
        </li>
      ))}
    </ol>
    {item.title_is_criterion && <p class="quiet">No criteria are stated, so the title is the one to check.</p>}
  </Part>
)

export const Evidence = ({ item }: { item: Item }) => (
  <Part name="Evidence and runs">
    {item.evidence.length + item.runs.length === 0 ? (
      <p class="quiet">Nothing has been run or recorded.</p>
    ) : (
      <ul class="panel rows records">
        {item.evidence.map(({ summary, level, command, place }) => (
          <li>
            <span class="pill dropped">{level}</span>
            <div>
              {summary}
              <p class="quiet">
                {command ? <code>{command}</code> : "No command"} · {place}
              </p>
            </div>
          </li>
        ))}
        {item.runs.map(({ key, command, status, outcome, at }, place) => (
          <li key={key}>
            <span class={`pill ${runTones[status]}`}>{status}</span>
            <div>
              <code>{command}</code>
              <p class="quiet">{outcome === status ? key : `${key} ${outcome}`}</p>
            </div>
            <Age at={at} />
            <Output of={{ run: key }} live={status === "running"} open={place === 0 && status !== "succeeded"} />
          </li>
        ))}
      </ul>
    )}
    <Rest command={item.more.evidence} />
    <Rest command={item.more.runs} />
  </Part>
)

export const Answers = ({ item }: { item: Item }) => (
  <Part name="Questions and answers">
    <ul class="panel rows answers">
      {item.answers.map(({ question, asked_by, reply, replied_by, offers }) => (
        <li>
          <div>
            <p class="quiet">
              {asked_by} asked: {question}
            </p>
            <p>
              {replied_by && <b>{replied_by}: </b>}
              {reply}
            </p>
          </div>
          <Offers offers={offers} />
        </li>
      ))}
    </ul>
  </Part>
)

export const History = ({ item }: { item: Item }) => {
  const [everything, setEverything] = useState(false)
  const choice = item.history.some(({ minor }) => minor) && (
    <label class="quiet">
      <input type="checkbox" checked={everything} onChange={() => setEverything(!everything)} /> Minor events too
    </label>
  )
  return (
    <Part name="History" aside={choice}>
      {item.history.length === 0 && <p class="quiet">No agent has touched it yet.</p>}
      <Paged all={item.history.filter(({ minor }) => everything || !minor)} first={8} class="history">
        {({ at, type, summary }) => (
          <li>
            <Age at={at} />
            <span>{summary}</span>
            <code>{type}</code>
          </li>
        )}
      </Paged>
      <Rest command={item.more.history} />
    </Part>
  )
}

export const Context = ({ context }: { context: NonNullable<Item["context"]> }) => (
  <Part
    name="Context"
    aside={
      <>
        <span class={`pill ${context.tokens > context.budget ? "waiting" : "dropped"}`}>
          {figure(context.tokens)} tokens
        </span>
        <Copy text={context.text} what="the context" />
      </>
    }
  >
    <p class="quiet">
      {context.reader
        ? `What awr start gives ${context.reader} now`
        : "What an agent gets from awr context compile now"}
      , within a budget of {figure(context.budget)} tokens ({context.tokenizer}).
      {context.tokens > context.budget && " The mandatory text alone is over it, and is never cut."}
    </p>
    {context.terms_changed && (
      <p class="alert waiting">The criteria or hard rules have changed since the holder last read them.</p>
    )}
    <pre class="context">{context.text}</pre>
  </Part>
)
