// The process around a program: its streams, signals and exit code.
// It reads and writes the descriptors itself: Node's stream objects take longer to set up than most commands take to run.
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import { fstatSync, readSync, writeSync } from "node:fs"
import { codeOf } from "../services/domain/causes.ts"
import { decodeText } from "../services/domain/decode.ts"
import { InvalidInput } from "../services/domain/errors.ts"
import { limits } from "../services/domain/limits.ts"
import { byteSize } from "../services/domain/text/wording.ts"

/** A pipe that another process made non-blocking is simply tried again. */
const retryWhileBusy = (step: () => number): number => {
  for (;;) {
    try {
      return step()
    } catch (cause) {
      if (codeOf(cause) !== "EAGAIN") throw cause
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2)
    }
  }
}

const isTerminal = (descriptor: number) =>
  fstatSync(descriptor).isCharacterDevice() && process.getBuiltinModule("node:tty").isatty(descriptor)

const writeTo = (descriptor: 1 | 2) => (text: string) => {
  // A console may need its text converted.
  if (isTerminal(descriptor)) return void (descriptor === 1 ? process.stdout : process.stderr).write(text)
  const bytes = Buffer.from(text)
  try {
    for (let done = 0; done < bytes.length;) done += retryWhileBusy(() => writeSync(descriptor, bytes, done))
  } catch (cause) {
    // A reader that has left, as `head` does, is no failure.
    if (codeOf(cause) !== "EPIPE") throw cause
  }
}

const stdin = Effect.sync(() => {
  const buffer = Buffer.allocUnsafe(limits.inputBytes + 1)
  let size = 0
  for (let more = 1; more > 0 && size < buffer.length; size += more)
    more = retryWhileBusy(() => readSync(0, buffer, size, buffer.length - size, null))
  return size > limits.inputBytes ? undefined : buffer.subarray(0, size)
}).pipe(
  Effect.filterOrFail(
    (bytes) => bytes !== undefined,
    () =>
      new InvalidInput({
        message: `Standard input is over its limit of ${byteSize(limits.inputBytes)}.`,
        hint: "Send less at a time."
      })
  ),
  Effect.flatMap((bytes) => decodeText("standard input", bytes))
)

/** The terminal itself edits the line, and turns Ctrl-C into a signal. */
const ask = (question: string) =>
  Effect.async<string | undefined>((resume) => {
    const reader = process.getBuiltinModule("node:readline").createInterface({ input: process.stdin, terminal: false })
    let answer: string | undefined
    reader.once("line", (line) => {
      answer = line
      reader.close()
    })
    reader.once("close", () => {
      writeTo(1)("\n")
      resume(Effect.succeed(answer))
    })
    writeTo(1)(question)
    return Effect.sync(() => reader.close())
  })

const signalCodes = [
  ["SIGINT", 130],
  ["SIGTERM", 143]
] as const

export const processTerminal = () => {
  const error = writeTo(2)
  return {
    stdin,
    ask: isTerminal(1) && isTerminal(0) ? ask : undefined,
    releaseSignals: () => signalCodes.forEach(([signal]) => process.removeAllListeners(signal)),
    terminal: {
      out: writeTo(1),
      error,
      colour: isTerminal(1) && isTerminal(2) && !process.env["NO_COLOR"] && process.env["TERM"] !== "dumb",
      columns: isTerminal(1) ? process.stdout.columns : undefined
    },
    progress: isTerminal(2) ? (text: string) => error(`${text}\n`) : undefined
  }
}

/** Runs a program that gives an exit code. A signal interrupts it, so that its scopes close, and a second one kills it. */
export const runToExit = (program: Effect.Effect<number>) => {
  // Should the event loop run dry before the program ends, that is no success.
  process.exitCode = 1
  let interruptedCode = 1
  for (const [signal, code] of signalCodes) {
    process.once(signal, () => {
      interruptedCode = code
      fiber.unsafeInterruptAsFork(fiber.id())
    })
  }
  const fiber = Effect.runFork(Effect.withTracerEnabled(program, false))
  // All output is written by now, and tearing the heap down in order would only take time.
  fiber.addObserver((exit) => process.exit(Exit.isSuccess(exit) ? exit.value : interruptedCode))
}
