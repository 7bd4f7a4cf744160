// What the operations under /api give, for checking the scripts of web/.

declare const Chart: typeof import("chart.js").Chart;

type Content = Node | string | null | false | undefined | Content[];
/** Values under MQSC's headings. */
type Facts = Record<string, string>;

interface Page<Row> {
    total: number;
    offset: number;
    rows: Row[];
}

interface SessionInfo {
    queueManager: string;
    version: string;
    isInDatabase: boolean;
    user: string;
    isUnrestricted: boolean;
}

interface Sample {
    time: number;
    puts: number;
    publications: number;
    copies: number;
    gets: number;
    depth: number;
}

interface Overview {
    now: number;
    startedAt: number;
    connections: number;
    subscriptions: number;
    /** Empty unless memory or the disk is short. */
    shortage: string;
    isDiskNearlyFull: boolean;
    samples: Sample[];
}

/** A level that only leads to what the user may display has just the first two. */
interface TopicRow {
    topic: string;
    hasChildren: boolean;
    object?: string;
    subscriptions?: number;
    publishers?: number;
    retained?: boolean;
}

interface TopicDetail extends Required<TopicRow> {
    attributes: { name: string; value: string; source: string; description: string }[];
    /** False if the tree has no such topic now. */
    isInUse: boolean;
    audienceSize: number;
    audience: SubscriptionRow[];
}

interface SubscriptionRow {
    id: string;
    name: string;
    type: string;
    topic: string;
    durable: boolean;
    queue: string;
    backlog: number;
    consumers: number;
    idleSeconds: number;
    messages: number;
    dropped: number;
    missed: number;
    managed: boolean;
    expired: number;
    setAside: number;
    resting: number;
}

interface SubscriptionDetail extends SubscriptionRow {
    now: number;
    oldestSeconds: number;
    maySeeConnections: boolean;
}

interface ObjectRow {
    name: string;
    type: string;
    description: string;
}

interface QueueRow extends ObjectRow {
    status?: Record<"depth" | "maxDepth" | "held" | "readers" | "writers" | "puts" | "gets", number>;
    target?: string;
}

interface ConnectionRow {
    id: string;
    application: string;
    process: number;
    user: string;
    clientId: string;
    channel: string;
    address: string;
    startedAt: number;
    handles: number;
    hasUncommittedWork: boolean;
}

interface ChannelRow extends Record<"CHANNEL" | "CHLTYPE" | "STATUS", string> {
    CONNAME?: string;
    RQMNAME?: string;
    CAUSE?: string;
    MSGS?: string;
    XQMSGSA?: string;
    isDefined: boolean;
    instances?: number;
}

interface Network {
    channels: Facts[];
    relatives: Facts[];
    members: Facts[];
    connections: number;
}

/** One that is too long to read has just the first two. */
interface MessageRow {
    key: string;
    size: number;
    topic?: string;
    descriptor?: Record<"messageId" | "correlationId" | "replyTo" | "user" | "application", string> &
        Record<"putAt" | "priority" | "expiry" | "backouts", number> & { persistent: boolean };
    properties?: { folder: string; name: string; type: string; value: string; size: number; isCut: boolean }[];
    hasMoreProperties?: boolean;
    deadLetter?: string;
    setAside?: { reason: string; origin: string; at: number; failures: number };
    format?: string;
    ccsid?: number;
    text?: string;
    hex?: string;
    shown?: number;
}

interface Attribute {
    name: string;
    input: "text" | "word" | "keyword" | "flag" | "list";
    keywords: string;
    values: string;
    initial: string;
    description: string;
    acts: boolean;
    isFixed: boolean;
}

interface ObjectType {
    word: string;
    channelType: string;
    defaultObject: string;
    required: string;
    attributes: Attribute[];
}

/** An object, as a command names it. */
interface Subject {
    word: string;
    name: string;
    channelType?: string;
    subscriptionId?: string;
}

interface Results {
    login: { token: string };
    logout: object;
    session: SessionInfo;
    schema: ObjectType[];
    overview: Overview;
    topics: Page<TopicRow>;
    topic: TopicDetail;
    /** One at most. */
    retained: MessageRow[];
    subscriptions: Page<SubscriptionRow>;
    subscription: SubscriptionDetail;
    queues: Page<QueueRow>;
    queue: QueueRow & { now: number };
    messages: { rows: MessageRow[]; hasMore: boolean };
    connections: Page<ConnectionRow>;
    channels: Page<ChannelRow>;
    network: Network;
    objects: Page<ObjectRow>;
    completions: string[];
    command: { ok: boolean; reason: number; text: string; objects: Facts[] };
    script: {
        ok: boolean;
        results: { command: string; line: number; ok: boolean; text: string }[];
        total: number;
        failed: number;
        omitted: number;
        summary: string;
    };
    publish: { messageId: string; matched: boolean };
    subscribe: { id: string };
    receive: { rows: MessageRow[]; skipped: number };
    unsubscribe: object;
}
