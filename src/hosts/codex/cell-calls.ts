import { parse, type AnyNode, type CallExpression, type Pattern } from 'acorn';
import { isObject, obj } from '../../core/json.js';

/** A call of `tools.<name>(input)` in a code cell. */
export interface CellCall {
  name: string;
  input: unknown;
}

type Scope = Map<string, unknown>;

interface Walk {
  source: string;
  calls: CellCall[];
  /** Loops over literal lists multiply, so the walk is bounded. */
  steps: number;
}

const MAX_STEPS = 200_000;

/**
 * Finds the tool calls in a code cell (a script that Codex's `exec` tool runs) without running it. Constants and loops
 * over literal lists are evaluated; any other value is represented by its source text.
 */
export function findCellCalls(source: string): CellCall[] {
  const walk: Walk = { source, calls: [], steps: 0 };
  try {
    const options = { allowAwaitOutsideFunction: true, allowReturnOutsideFunction: true };
    visit(parse(source, { ecmaVersion: 'latest', ...options }), new Map(), walk);
  } catch (error) {
    // A cell that does not parse did not run either.
    if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error;
  }
  return walk.calls;
}

function visit(node: AnyNode, scope: Scope, walk: Walk): void {
  if (++walk.steps > MAX_STEPS) return;
  if (node.type === 'VariableDeclarator' && node.init) bind(node.id, evaluate(node.init, scope, walk), scope);
  if (node.type === 'ForOfStatement' && node.left.type === 'VariableDeclaration') {
    if (visitEach(node.right, node.left.declarations[0]?.id, node.body, scope, walk)) return;
  }
  if (node.type === 'CallExpression' && visitCall(node, scope, walk)) return;
  for (const child of Object.values(node).flat()) {
    if (isObject(child) && typeof child.type === 'string') visit(child as unknown as AnyNode, scope, walk);
  }
}

function visitCall({ callee, arguments: [first] }: CallExpression, scope: Scope, walk: Walk): boolean {
  if (callee.type !== 'MemberExpression' || callee.property.type !== 'Identifier' || !first) return false;
  const { name } = callee.property;
  if (callee.object.type === 'Identifier' && callee.object.name === 'tools') {
    walk.calls.push({ name, input: evaluate(first, scope, walk) });
    return true;
  }
  const isLoop = (name === 'map' || name === 'forEach') && first.type === 'ArrowFunctionExpression';
  return isLoop && visitEach(callee.object, first.params[0], first.body, scope, walk);
}

function visitEach(list: AnyNode, target: Pattern | undefined, body: AnyNode, scope: Scope, walk: Walk): boolean {
  const values = evaluate(list, scope, walk);
  if (!target || !Array.isArray(values)) return false;
  for (const value of values) {
    const inner = new Map(scope);
    bind(target, value, inner);
    visit(body, inner, walk);
  }
  return true;
}

function bind(target: Pattern | null, value: unknown, scope: Scope): void {
  if (target?.type === 'Identifier') scope.set(target.name, value);
  if (target?.type === 'ArrayPattern' && Array.isArray(value)) {
    target.elements.forEach((element, index) => bind(element, value[index], scope));
  }
  for (const property of target?.type === 'ObjectPattern' ? target.properties : []) {
    if (property.type === 'Property') bind(property.value, obj(value)[propertyName(property.key)], scope);
  }
}

function evaluate(node: AnyNode, scope: Scope, walk: Walk): unknown {
  const source = walk.source.slice(node.start, node.end);
  const placeholder = `\${${source}}`;
  const inner = (child: AnyNode | null | undefined): unknown => child && evaluate(child, scope, walk);
  const text = (child: AnyNode | undefined): string => {
    const value = inner(child);
    return typeof value === 'string' || typeof value === 'number' ? String(value).slice(0, walk.source.length) : '';
  };
  switch (node.type) {
    case 'Literal':
      return node.regex || node.bigint ? source : node.value;
    case 'TemplateLiteral':
      return node.quasis.map((quasi, index) => (quasi.value.cooked ?? '') + text(node.expressions[index])).join('');
    case 'TaggedTemplateExpression':
      return node.quasi.quasis.map((quasi, index) => quasi.value.raw + text(node.quasi.expressions[index])).join('');
    case 'ArrayExpression':
      return node.elements.map(inner);
    case 'ObjectExpression':
      return Object.fromEntries(
        node.properties.flatMap((each) =>
          each.type === 'Property' ? [[propertyName(each.key), inner(each.value)]] : [],
        ),
      );
    case 'BinaryExpression':
      return node.operator === '+' ? text(node.left) + text(node.right) : placeholder;
    case 'MemberExpression': {
      const owner = inner(node.object);
      const key = node.computed ? text(node.property) : propertyName(node.property);
      return (Array.isArray(owner) ? (owner[Number(key)] as unknown) : obj(owner)[key]) ?? placeholder;
    }
    case 'Identifier':
      return scope.get(node.name) ?? placeholder;
    default:
      return placeholder;
  }
}

function propertyName(key: AnyNode): string {
  if (key.type === 'Identifier') return key.name;
  return key.type === 'Literal' ? String(key.value) : '';
}
