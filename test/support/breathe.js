// Tests that never wait keep the worker from reading Vitest's replies, and after a minute that fails the run.
import { setImmediate } from "node:timers/promises"
import { beforeEach } from "vitest"

beforeEach(() => setImmediate())
