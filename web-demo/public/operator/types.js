// What the page reads of the API's answers. /api/v1/openapi.json has the rest.

/**
 * @typedef {{ id: string, name: string }} User The id is empty for a caller of the API.
 *
 * @typedef {object} NodeReport
 * @property {string} id
 * @property {string | null} host
 * @property {string} version
 * @property {number} started
 * @property {number} ts When the node made this report.
 * @property {number} connections
 * @property {number} messages Since it started.
 * @property {number} deliveries Since it started.
 * @property {number} relayed Since it started.
 * @property {number} settings_version
 * @property {number} settings_refused
 * @property {Record<string, string>} file A digest of each section that nodes must share.
 *
 * @typedef {{ online: number, nodes: NodeReport[], disagreements: string[] }} Census
 *
 * @typedef {object} Database
 * @property {"sqlite" | "postgres"} engine
 * @property {boolean} up
 * @property {number} backlog
 * @property {number} lag_ms
 * @property {number} partitions
 * @property {number} loading
 * @property {number} full
 * @property {number} copying
 *
 * @typedef {{ key: string, version: number, public: boolean, bytes: number, updated: number }} Save
 * @typedef {{ guest: string, user: string, kept: "guest" | "token" | null, linked: number, done: boolean }} Link
 * @typedef {{ bucket: string, rooms: number, joinable: number }} Bucket
 *
 * @typedef {object} Room
 * @property {string} id
 * @property {string} bucket
 * @property {string} name
 * @property {string | null} host
 * @property {number} players
 * @property {number} capacity
 * @property {number} created
 * @property {"waiting" | "starting" | "playing"} state
 * @property {"public" | "private"} visibility
 * @property {boolean} locked
 * @property {boolean} has_password
 * @property {boolean} late_join
 * @property {boolean} [relay]
 * @property {number} spectator_seats
 * @property {(User & { connected: boolean })[]} members
 * @property {(User & { connected: boolean })[]} spectators
 *
 * @typedef {{ name: string, players: number, estimated_wait_ms: number | null, rating: string | null }} Queue
 * @typedef {{ queue: string, count: number, until: number }} Penalty
 * @typedef {{ rating: number, deviation: number, matches: number }} PlayerRating
 * @typedef {{ pool: string, region: string | null, free: number, busy: number }} Pool
 *
 * @typedef {object} Wait Of one role in one region.
 * @property {string | null} role
 * @property {string | null} region
 * @property {number} players
 * @property {number | null} longest_wait_ms
 * @property {number | null} recent_wait_ms
 *
 * @typedef {object} GameServer
 * @property {string} id
 * @property {string} pool
 * @property {string | null} region
 * @property {string} address
 * @property {"free" | "busy"} state
 * @property {string | null} room
 * @property {number} renewed
 *
 * @typedef {object} PastMatch
 * @property {string} match
 * @property {string} bucket
 * @property {string | null} queue
 * @property {string | null} region
 * @property {number | null} started
 * @property {number} finished
 * @property {unknown} result
 * @property {unknown} host_result
 * @property {PastPlayer[]} players
 *
 * @typedef {object} PastPlayer
 * @property {string} id
 * @property {string} name
 * @property {string | null} team
 * @property {string | null} role
 * @property {number | null} place
 * @property {boolean} left
 * @property {boolean} deserted
 * @property {boolean} substitute
 * @property {{ before: number, after: number } | null} rating
 *
 * @typedef {{ online: boolean, last_seen: number | null }} Presence
 * @typedef {{ node: string, address: string, room: string | null, channels: string[] }} Connection
 * @typedef {{ name: string | null, connections: Connection[], silent: string[] }} Whereabouts
 * @typedef {{ channel: string, cursor: string, ts: number, from: User, text?: string, deleted?: boolean }} Message
 *
 * @typedef {object} Report
 * @property {string} id
 * @property {number} ts
 * @property {User} by
 * @property {User} user
 * @property {string | null} reason
 * @property {string | null} channel
 * @property {string | null} target
 * @property {Message[]} messages
 *
 * @typedef {object} Sanction
 * @property {User} user
 * @property {User} by
 * @property {string | null} channel
 * @property {string | null} reason
 * @property {number} since
 * @property {number | null} until
 * @property {boolean} address
 *
 * @typedef {object} Standing What is in force against one id.
 * @property {User} user
 * @property {boolean} known
 * @property {Sanction | null} ban
 * @property {Sanction[]} mutes
 *
 * @typedef {object} LogEntry
 * @property {number} ts
 * @property {User} by
 * @property {string} action
 * @property {string} [user]
 * @property {User} [subject]
 * @property {{ from: User, text?: string }} [message]
 * @property {string} [channel]
 * @property {User[]} [between]
 * @property {string} [report]
 * @property {string} [reason]
 * @property {number} [duration_ms]
 * @property {number} [interval_ms]
 * @property {boolean} [address]
 * @property {boolean} [unconfirmed]
 *
 * @typedef {object} RetriedWebhooks Those of one type.
 * @property {string} type
 * @property {number} count
 * @property {number} oldest
 * @property {number} attempts
 * @property {number} next_attempt
 * @property {number} failed When the last attempt failed.
 * @property {string} cause
 *
 * @typedef {object} FailedWebhook
 * @property {string} id
 * @property {number} failed
 * @property {string} cause
 * @property {{ type: string, data: { room?: Room, board?: string, job?: string } }} event
 *
 * @typedef {object} DailyActives
 * @property {string} date
 * @property {number} active
 * @property {number} new
 * @property {Record<`day_${1 | 7 | 30}`, number | null>} retained
 *
 * @typedef {{ days: DailyActives[], months: { month: string, active: number }[] }} Actives
 * @typedef {{ step_ms: number, points: { ts: number, online: number }[] }} OnlineSeries
 * @typedef {{ name: string, players: number, daily: number[] }} Reach
 * @typedef {{ dates: string[], names: Reach[] }} Reaches
 */

/**
 * @typedef {Record<string, number>} Amounts By item.
 * @typedef {{ item: string, max: number }} CatalogItem
 * @typedef {{ day: string, source: string, gained: number, spent: number }} Flow
 * @typedef {{ number: number, code: string, user: string | null, ts: number }} CodeClaim
 *
 * @typedef {object} LedgerEntry
 * @property {string} id
 * @property {number} number
 * @property {number} ts
 * @property {Amounts} add
 * @property {string} source
 * @property {string | null} reason
 *
 * @typedef {object} CodeBatch
 * @property {string} id
 * @property {string | null} code Null unless it is one shared code.
 * @property {number | null} max_uses
 * @property {number} uses
 * @property {Amounts} reward
 * @property {string | null} note
 * @property {number} ts
 * @property {number | null} expires
 * @property {number | null} withdrawn
 *
 * @typedef {object} Mail
 * @property {string} id
 * @property {string} text
 * @property {Amounts} reward
 * @property {boolean} claimed
 * @property {number} ts
 * @property {number | null} expires
 */

/**
 * @typedef {"leader" | "officer" | "member"} GuildRole
 *
 * @typedef {object} Guild
 * @property {string} id
 * @property {string} name
 * @property {string} tag
 * @property {"open" | "apply" | "invite"} join
 * @property {object} meta
 * @property {string} leader
 * @property {number} members
 * @property {number} max_members
 * @property {number} created
 * @property {string} notice
 * @property {number} applications
 *
 * @typedef {object} GuildMember
 * @property {string} id
 * @property {string} name
 * @property {GuildRole} role
 * @property {boolean} online
 * @property {number | null} last_seen
 * @property {string | null} room
 * @property {number} joined
 * @property {number | null} muted_until
 *
 * @typedef {object} GuildLogEntry
 * @property {number} number
 * @property {number} ts
 * @property {string} action
 * @property {User | null} by
 * @property {User | null} user
 * @property {GuildRole | null} role
 * @property {number | null} until
 * @property {string | null} reason
 *
 * @typedef {{ lat: number, lon: number } | { map: string, x: number, y: number }} Point
 *
 * @typedef {object} GamePlace
 * @property {string} id
 * @property {Point} location
 * @property {object} meta
 * @property {number | null} expires
 * @property {number} [distance] From where a search began.
 */

/** @typedef {"read" | "moderate" | "matches" | "scores" | "grant" | "erase" | "settings"} Scope */
/** @typedef {{ name: string, scopes: Scope[], expires: number | null }} Caller */

/**
 * @typedef {object} AuditEntry
 * @property {string} id
 * @property {number} ts
 * @property {string} key
 * @property {string} method
 * @property {string} path
 * @property {string} operation
 * @property {string | null} user
 * @property {object} fields
 * @property {"ok" | "refused" | "unknown"} outcome
 * @property {number | null} status
 * @property {string | null} reason
 * @property {boolean} replayed
 */

/**
 * @typedef {View & { showItems?: () => void }} ItemsView It is told when the game's items change.
 *
 * @typedef {object} View One entry of the navigation.
 * @property {HTMLElement} root
 * @property {(subject: string, query: URLSearchParams) => HTMLElement | void} [open] Takes what
 *   follows the view's name in the URL. Gives what should get the focus, if not the page's heading.
 * @property {() => Promise<unknown>} [refresh] Called every few seconds while it is on show.
 */

export {};
