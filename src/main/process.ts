// The process around a program: its streams, signals and exit code.
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import { isatty } from "node:tty"
import { decodeText } from "../services/domain/decode.ts"
import { InvalidInput } from "../services/domain/errors.ts"
import { limits } from "../services/domain/limits.ts"
import { byteSize } from "../services/domain/wording.ts"

const writeTo = (stream: () => NodeJS.WriteStream) => (text: string) => {
  // A reader that has left, as `head` does, is no failure.
  stream()
    .once("error", () => {})
    .write(text)
}

const stdin = Effect.promise(async () => {
  const chunks: Array<Buffer> = []
  let size = 0
  for await (const chunk of process.stdin) {
    size += chunk.length
    if (size > limits.inputBytes) return undefined
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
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

export const processTerminal = () => {
  const error = writeTo(() => process.stderr)
  return {
    stdin,
    terminal: { out: writeTo(() => process.stdout), error, colour: isatty(1) && isatty(2) && !process.env["NO_COLOR"] },
    progress: isatty(2) ? (text: string) => error(`${text}\n`) : undefined
  }
}

/** Runs a program that gives an exit code. A signal interrupts it, so that its scopes close, and a second one kills it. */
export const runToExit = (program: Effect.Effect<number>) => {
  // Should the event loop run dry before the program ends, that is no success.
  process.exitCode = 1
  const fiber = Effect.runFork(Effect.withTracerEnabled(program, false))
  let interruptedCode = 1
  for (const [signal, code] of [
    ["SIGINT", 130],
    ["SIGTERM", 143]
  ] as const) {
    process.once(signal, () => {
      interruptedCode = code
      fiber.unsafeInterruptAsFork(fiber.id())
    })
  }
  fiber.addObserver((exit) => (process.exitCode = Exit.isSuccess(exit) ? exit.value : interruptedCode))
}
