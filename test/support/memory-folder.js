import { accessSync, constants, readFileSync, statfsSync } from "node:fs"

const folder = "/dev/shm"

/** Linux's RAM disk, if it can hold the tests' projects. A container's is often small, and runs no script. */
export const memoryFolder = () => {
  try {
    accessSync(folder, constants.W_OK)
    const { bavail, bsize } = statfsSync(folder)
    const mount = readFileSync("/proc/mounts", "utf8")
      .split("\n")
      .findLast((line) => line.split(" ")[1] === folder)
    return mount && !mount.includes("noexec") && bavail * bsize >= 2 ** 30 ? folder : undefined
  } catch {
    return undefined
  }
}
