// Drover's reasons are Markdown that may quote an agent. Links, images and HTML stay the text that they were typed as.
import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { html, type Part } from './html.js';

export function markdown(text: string): Part {
  const render = (node: Nodes): Part => {
    const inside = (): Part => 'children' in node && node.children.map(render);
    switch (node.type) {
      case 'root':
        return inside();
      case 'text':
        return node.value;
      case 'paragraph':
        return html`<p>${inside()}</p>`;
      case 'strong':
        return html`<strong>${inside()}</strong>`;
      case 'inlineCode':
        return html`<code>${node.value}</code>`;
      case 'code':
        return html`<pre>${node.value}</pre>`;
      case 'list':
        return html`<ul>
          ${inside()}
        </ul>`;
      case 'listItem':
        return html`<li>${inside()}</li>`;
      default:
        return text.slice(node.position?.start.offset, node.position?.end.offset);
    }
  };
  return render(fromMarkdown(text));
}
