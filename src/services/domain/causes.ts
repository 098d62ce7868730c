// What a thrown value says. It may be anything, not only an Error.

/** Such as ENOENT, SQLITE_BUSY or PostgreSQL's 42P01. */
export const codeOf = (cause: unknown) => (cause instanceof Error && "code" in cause ? String(cause.code) : undefined)

export const messageOf = (cause: unknown) => (cause instanceof Error ? cause.message : String(cause))

/** A file system's message, without the call and the absolute path that Node adds after a comma. */
export const reasonOf = (cause: unknown) => messageOf(cause).split(",")[0]
