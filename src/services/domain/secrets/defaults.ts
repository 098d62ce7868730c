// Passwords that everyone knows: what an image ships with, and what a developer's own machine is given.

const defaultWords =
  "postgresql postgres pg mysql mariadb mongodb mongo redis rabbitmq rabbit minioadmin minio elastic neo4j keycloak grafana " +
  "root admin guest user app db docker local development dev testing test demo example my secret password passwd pass pwd pw"

const ofDefaults = new RegExp(`^(?:(?:${defaultWords.replaceAll(" ", "|")})[-_]?){1,4}$`, "i")

/** Such as `postgres` or `rootpassword`, or a project's name with its stage, as in `shop_dev`. */
export const isDefaultPassword = (password: string) =>
  ofDefaults.test(password) || /^[a-z]{2,20}[-_](dev|test|local)$/.test(password)

/** This machine, or a container's name, which has no dot. */
const isLocalHost = (host: string) =>
  /^([a-z][\w-]*|[\w.-]+\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\]|host\.docker\.internal)$/i.test(host)

/** A default password, or the user's own plain name, for a server that nobody else can reach. */
export const isLocalDefault = (user: string, password: string, host: string) => {
  const name = /^[a-z]{2,20}(?=$|[-_][a-z_-]+$)/.exec(user)?.[0]
  const repeatsName = name !== undefined && (password === user || isDefaultPassword(password.replace(name, "user")))
  return isLocalHost(host) && (repeatsName || isDefaultPassword(password))
}
