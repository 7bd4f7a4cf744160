// Numbers and times, for people.

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** @param {number} value */
export function count(value) {
    return whole.format(value);
}

/** @param {number} value @param {string} noun */
export function counted(value, noun) {
    return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** @param {number} perSecond */
export function rate(perSecond) {
    return `${perSecond > 0 && perSecond < 10 ? perSecond.toFixed(1) : count(perSecond)}/s`;
}

/** @param {number} bytes */
export function size(bytes) {
    if (bytes < 1024) {
        return `${bytes} B`;
    }
    return bytes < 1024 ** 2 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 1024 ** 2).toFixed(1)} MiB`;
}

/** @param {number} seconds */
export function duration(seconds) {
    const [days, hours, minutes] = [seconds / 86400, (seconds / 3600) % 24, (seconds / 60) % 60].map(Math.floor);
    if (days > 0) {
        return `${days} d ${hours} h`;
    }
    if (hours > 0) {
        return `${hours} h ${minutes} min`;
    }
    return minutes > 0 ? `${minutes} min` : `${Math.max(Math.floor(seconds), 0)} s`;
}

/** @param {number} time */
export function clock(time) {
    return new Date(time).toLocaleTimeString("en-GB");
}

/** With the date, unless that is today. @param {number} time */
export function moment(time) {
    const dateOf = (/** @type {number} */ each) => new Date(each).toLocaleDateString("sv");
    return dateOf(time) === dateOf(Date.now()) ? clock(time) : `${dateOf(time)} ${clock(time)}`;
}

/** @param {string} text @param {number} most */
export function shortened(text, most) {
    return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

/** Sixteen bytes a line, after their offset and before their characters. @param {string} hex */
export function hexDump(hex) {
    return (hex.match(/.{1,32}/g) ?? [])
        .map((line, index) => {
            const pairs = line.match(/../g) ?? [];
            const characters = pairs.map((pair) => String.fromCharCode(parseInt(pair, 16))).join("");
            const offset = (index * 16).toString(16).padStart(4, "0");
            return `${offset}  ${pairs.join(" ").padEnd(47)}  ${characters.replace(/[^ -~]/g, ".")}`;
        })
        .join("\n");
}
