// Draws this queue manager between its clients and the others that it knows.

import { svg } from "../dom.js";
import { counted, shortened } from "../format.js";
import { toneOf } from "../start_stop.js";

/** @typedef {{name: string, roles: Set<string>, sending: Facts[], receiving: Facts[]}} Peer */

const [width, rowHeight, boxHeight, boxWidth] = [1000, 88, 56, 170];
const [clientsX, selfX, peersX, peerWidth] = [20, 250, 750, 230];

/** @param {Network} network @param {string} self */
function peersOf({ channels, relatives, members }, self) {
    /** @type {Map<string, Peer>} */
    const peers = new Map();
    const peer = (/** @type {string} */ name) => {
        const found = peers.get(name) ?? { name, roles: new Set(), sending: [], receiving: [] };
        peers.set(name, found);
        return found;
    };
    const isRealName = (/** @type {string | undefined} */ name) =>
        Boolean(name && !name.startsWith("SYSTEM.TEMPQMGR."));
    const namesByAddress = new Map(
        members.filter(({ CLUSQMGR }) => isRealName(CLUSQMGR)).map(({ CONNAME, CLUSQMGR }) => [CONNAME, CLUSQMGR]),
    );
    for (const { QMNAME, TYPE, STATUS } of relatives) {
        peer(QMNAME).roles.add((STATUS === "ACTIVE" ? TYPE : `${TYPE} (${STATUS})`).toLowerCase());
    }
    for (const { CLUSQMGR, CLUSTER, QMTYPE, CONNAME } of members) {
        peer(isRealName(CLUSQMGR) ? CLUSQMGR : (namesByAddress.get(CONNAME) ?? CONNAME)).roles.add(
            `${QMTYPE === "REPOS" ? "repository of" : "in"} ${CLUSTER}`,
        );
    }
    const known = new Set([...peers.keys(), ...channels.map(({ RQMNAME }) => RQMNAME).filter(Boolean)]);
    for (const channel of channels) {
        // A partner that refuses a sender does not say its name, but a transmission queue usually has that.
        const { RQMNAME, XMITQ, CONNAME } = channel;
        const name = isRealName(RQMNAME)
            ? RQMNAME
            : known.has(XMITQ)
              ? XMITQ
              : (namesByAddress.get(CONNAME) ?? CONNAME);
        if (name) {
            peer(name)[channel.CHLTYPE.endsWith("SDR") ? "sending" : "receiving"].push(channel);
        }
    }
    const own = peer(self);
    peers.delete(self);
    return { own, others: [...peers.values()].sort((left, right) => left.name.localeCompare(right.name)) };
}

/** @param {number} x @param {number} y @param {number} span @param {string} name @param {string} about */
function box(x, y, span, name, about, look = "") {
    const line = { x: x + span / 2, "text-anchor": "middle" };
    return svg(
        "g",
        { class: look },
        svg("title", {}, `${name}: ${about}`),
        svg("rect", { x, y: y - boxHeight / 2, width: span, height: boxHeight, rx: 10 }),
        svg("text", { ...line, y: y - 3, class: "name" }, shortened(name, Math.floor(span / 10))),
        svg("text", { ...line, y: y + 15 }, shortened(about, Math.floor(span / 7))),
    );
}

/** A line from this queue manager to a peer. @param {number} fromY @param {number} toY */
function wire(fromY, toY) {
    const x = selfX + boxWidth;
    return svg("path", {
        class: "wire",
        d: `M${x} ${fromY}C${x + 55} ${fromY} ${x + 45} ${toY} ${x + 100} ${toY}H${peersX}`,
    });
}

/** All the channels that go one way are one arrow, in the state of the one that is worst off.
 * @param {Facts[]} channels @param {number} selfY @param {number} peerY @param {boolean} isOutward */
function arrow(channels, selfY, peerY, isOutward) {
    if (channels.length === 0) {
        return null;
    }
    const rank = (/** @type {Facts} */ each) => ["bad", "warning", "good", ""].indexOf(toneOf(each.STATUS));
    const [{ CHANNEL, STATUS }] = channels.toSorted((left, right) => rank(left) - rank(right));
    const shift = isOutward ? -8 : 8;
    const y = peerY + shift;
    const tip = isOutward ? `M${peersX} ${y}l-10 -5v10z` : `M${selfX + boxWidth + 100} ${y}l10 -5v10z`;
    const others = channels.length > 1 ? ` +${channels.length - 1}` : "";
    return svg(
        "g",
        { class: `link ${toneOf(STATUS)}` },
        wire(selfY + shift, y),
        svg("path", { class: "tip", d: tip }),
        svg(
            "text",
            { x: peersX - 14, y: y + (isOutward ? -7 : 16), "text-anchor": "end" },
            `${CHANNEL}${others} · ${STATUS.toLowerCase()}`,
        ),
    );
}

/** @param {Network} network @param {string} self */
export function networkPicture(network, self) {
    const { own, others } = peersOf(network, self);
    const height = Math.max(others.length, 1) * rowHeight + 32;
    const selfY = Math.min(height / 2, 3 * rowHeight);
    const about = (/** @type {Peer} */ { roles }) => [...roles].join(", ");
    const description =
        `${self} has ${counted(network.connections, "connection")}, and knows ` +
        (others.map(({ name }) => name).join(", ") || "no other queue manager");
    return svg(
        "svg",
        { class: "network", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description },
        svg(
            "g",
            { class: `link ${network.connections > 0 ? "good" : ""}` },
            svg("path", { class: "wire", d: `M${clientsX + boxWidth} ${selfY}H${selfX}` }),
        ),
        others.map((peer, index) => {
            const y = 16 + (index + 0.5) * rowHeight;
            return [
                peer.sending.length + peer.receiving.length === 0 && svg("g", { class: "link" }, wire(selfY, y)),
                arrow(peer.sending, selfY, y, true),
                arrow(peer.receiving, selfY, y, false),
                box(peersX, y, peerWidth, peer.name, about(peer) || "queue manager"),
            ];
        }),
        others.length === 0 &&
            svg("text", { x: selfX + boxWidth + 60, y: selfY + 4 }, "No channel leads to another queue manager."),
        box(clientsX, selfY, boxWidth, "Applications", counted(network.connections, "connection")),
        box(selfX, selfY, boxWidth, self, about(own) || "this queue manager", "self"),
    );
}
