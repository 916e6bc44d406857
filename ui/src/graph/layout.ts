import { Graph, layout } from '@dagrejs/dagre'
import { curveBasis, line } from 'd3-shape'

const NODE_WIDTH = 192
// As in graph.css: a title's line, and the key with the padding.
const LINE_HEIGHT = 16
const HEAD_HEIGHT = 32
const LETTERS_A_LINE = 26
const MOST_LINES = 5

/** The lines that a title is likely to take. Letters of East Asian scripts are twice as wide. */
export function linesFor(title: string): number {
  const narrow = title.replace(/[^\0-\u2e7f]/gu, 'x ').trim()
  const lines = narrow.match(new RegExp(`\\S.{0,${LETTERS_A_LINE - 1}}(?!\\S)|\\S{${LETTERS_A_LINE}}`, 'g'))
  return Math.min(MOST_LINES, lines?.length ?? 1)
}

export const sizeFor = (lines: number) => ({ width: NODE_WIDTH, height: HEAD_HEIGHT + lines * LINE_HEIGHT })

export type Edge = [blocker: string, blocked: string]

interface Point {
  x: number
  y: number
}

const curve = line<Point>(
  ({ x }) => x,
  ({ y }) => y,
).curve(curveBasis)

/** Places the ends of `edges` from top to bottom, each blocker above what it blocks. */
export function layOut(edges: Edge[], lines: Record<string, number>) {
  const graph = new Graph().setGraph({ nodesep: 12, ranksep: 32, marginx: 2, marginy: 2 })
  for (const id of edges.flat()) graph.setNode(id, sizeFor(lines[id] ?? 1))
  for (const [from, to] of edges) graph.setEdge(from, to, {})
  layout(graph)
  const { width, height } = graph.graph()
  const places = graph.nodes().map((id) => {
    const { x = 0, y = 0, width, height } = graph.node(id)
    return { id, left: x - width / 2, top: y - height / 2, middle: y }
  })
  return {
    size: { width, height },
    places: places.sort((one, other) => one.middle - other.middle || one.left - other.left),
    arrows: edges.map(([from, to]) => ({ from, to, path: curve(graph.edge(from, to).points ?? []) ?? '' })),
  }
}
