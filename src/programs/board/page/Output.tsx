// The end of what a run or a job printed. It is fetched only while it is unfolded.
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks"
import type { Output as Printed } from "../model.ts"
import { useAnswer, useBoard } from "./board.ts"
import { Alert, Command } from "./parts.tsx"

interface Props {
  of: { run: string } | { job: string }
  /** It may still grow. */
  live?: boolean
}

const Log = ({ log: { name, text, rest }, isNamed }: { log: Printed["logs"][number]; isNamed: boolean }) => {
  const box = useRef<HTMLPreElement>(null)
  const isAtEnd = useRef(true)
  // It follows the end, unless the reader has scrolled away from there.
  useLayoutEffect(() => void (isAtEnd.current && box.current?.scrollTo(0, box.current.scrollHeight)), [text])
  return (
    <>
      {isNamed && <p class="quiet">{name}</p>}
      <pre
        class="log"
        ref={box}
        tabIndex={0}
        role="group"
        aria-label={name}
        onScroll={({ currentTarget: it }) => (isAtEnd.current = it.scrollHeight - it.scrollTop - it.clientHeight < 24)}
      >
        {text}
      </pre>
      {rest && (
        <p class="quiet">
          This is the end of {rest.size}. The whole log is <Command text={rest.path} />
        </p>
      )}
    </>
  )
}

const Logs = ({ of, live }: Props) => {
  const [second, setSecond] = useState(0)
  useEffect(() => {
    const timer = live ? setInterval(() => document.hidden || setSecond(Date.now()), 1000) : undefined
    return () => clearInterval(timer)
  }, [live])
  const { value, problem } = useAnswer("output", of, live ? second : "ended")
  return (
    <>
      {problem && <Alert problem={problem} />}
      {value?.note && <p class="quiet">{value.note}</p>}
      {value?.logs.map((log) => (
        <Log key={log.name} log={log} isNamed={value.logs.length > 1} />
      ))}
    </>
  )
}

/** It is unfolded as `open` says, until the reader has chosen. */
export const Output = ({ open = false, ...source }: Props & { open?: boolean }) => {
  const [chosen, choose] = useState<boolean>()
  const isOpen = chosen ?? open
  return useBoard().feed.frozen ? null : (
    <div class="output">
      <button class="fold" aria-expanded={isOpen} onClick={() => choose(!isOpen)}>
        Output
      </button>
      {isOpen && <Logs {...source} />}
    </div>
  )
}
