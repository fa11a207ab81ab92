/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
import {
  type AllHTMLAttributes,
  type Attributes,
  type ComponentChildren,
  h,
  isValidElement,
  type Ref,
  type SVGAttributes,
  type VNode,
} from 'preact';

export type View = ComponentChildren;

type Props = (AllHTMLAttributes<HTMLElement> | SVGAttributes<SVGElement>) &
  Attributes & { ref?: Ref<never>; [data: `data-${string}`]: string | boolean | undefined };

const isProps = (first: Props | View): first is Props =>
  typeof first === 'object' && first !== null && !Array.isArray(first) && !isValidElement(first);

/** `el('a.button.primary', { href }, 'Open')`. Strings among the children become text nodes, never markup. */
export function el(selector: string, first?: Props | View, ...children: View[]): VNode {
  const [tag = '', ...classes] = selector.split('.');
  const [props, content] = isProps(first) ? [first, children] : [{}, [first, ...children]];
  return h(tag || 'div', { class: classes.join(' ') || undefined, ...props } as null & Props, ...content) as VNode;
}
