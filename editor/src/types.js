// The shapes of what the server sends, and of what the page makes of it.

/**
 * @typedef {{name: string, as: string, ref?: boolean}} Field
 * @typedef {{type: string, name?: string, of?: string, in?: string, script?: string, text?: string, doc?: string,
 *   as?: string, order?: number, bypass?: boolean, values?: Record<string, unknown>, [field: string]: unknown}} Node
 * @typedef {{node: string, pin: string}} Pin
 * @typedef {{flow: boolean, from: Pin, to: Pin, rest?: object}} Wire
 * @typedef {{x: number, y: number}} Point
 * @typedef {Point & {width: number, height: number}} Area
 * @typedef {Point & {width?: number, height?: number}} Place
 * @typedef {{nodes: Record<string, Node>, flow: {from: string, to: string}[], data: {from: string, to: string}[],
 *   layout: Record<string, Place>, conflicts?: object}} GraphJson
 */

/**
 * It is never changed, so undoing is keeping the one before.
 * @typedef {{nodes: ReadonlyMap<string, Node>, wires: readonly Wire[], layout: ReadonlyMap<string, Place>,
 *   rest: {conflicts?: object}}} Graph
 */

/**
 * @typedef {{pin: string, flow: boolean, out: boolean, side: "left" | "right" | "top" | "bottom" | "sentence", x: number,
 *   y: number, label: string, type: string, found?: string, default?: string, asset?: string, adds_to?: string}} Port
 * @typedef {{id: string, title: string, heading: string[], role: string,
 *   form: "across" | "tree" | "scene", ports: Port[], lines: string[],
 *   lines_at: number, script: string | null, doc: string, line?: number, column?: number} & Area} Face
 * @typedef {Area & {id: string, node: Node, face: Face, wired: Set<Port>}} Box
 * @typedef {{box: Box, port: Port}} Socket
 * @typedef {{wire: Wire, from: Socket, to: Socket, curve: number[], bounds: Area, colour: string, touches: boolean}} Link
 */

/**
 * @typedef {{name: string, type: string, optional?: boolean, asset?: string}} Slot
 * @typedef {{type: string, name?: string, node: Node, role: string, doc: string, flow_in: string[], flow_out: string[],
 *   inputs: Slot[], outputs: Slot[], settings?: Slot[], within?: string, sentence?: string, native?: boolean}} Entry
 * @typedef {{path: string | null, node?: string | null, line?: number, column?: number}} Spot
 * @typedef {Spot & {severity: string, code: string, message: string, pin: string | null, help: string | null}} Problem
 * @typedef {{path: string, saved: string | null, draft: string | null}} Listed
 * @typedef {{path: string, kind: string, is_object: boolean}} Asset
 * @typedef {{path: string, node: string, line?: number, column?: number, condition?: string}} Breakpoint
 * @typedef {{kind: string, text: string, frame?: number, at?: Spot | null}} Line
 * @typedef {{frame: number, files: {path: string, version: string}[],
 *   nodes: (Spot & {count: number, frame: number, nanoseconds: number, after: Spot | null})[],
 *   waits: (Spot & {count: number, what: string})[], trees: (Spot & {status: string, ago: number})[],
 *   states: {script: string, state: string, count: number}[],
 *   instances: {id: string, name: string, script: string, object: string}[]}} Live
 * @typedef {{kind: string, title: string, detail: string, node?: string,
 *   wire?: {flow: boolean, from: string, to: string}}} Change
 */

export {};
