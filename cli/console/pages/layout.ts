import { type Html, html, type Part } from '../html.js';

export interface Page {
  title: string;
  /** With `live`, the browser asks for the page again every few seconds and swaps in the parts that changed. */
  live?: boolean;
  body: Part;
}

export function layout({ title, live, body }: Page, navigation: Part = null, notice: Part = null): Html {
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title} · Drover</title>
        <link rel="icon" href="/assets/icon.svg" />
        <link rel="stylesheet" href="/assets/console.css" />
        <script type="module" src="/assets/live.js"></script>
      </head>
      <body>
        <header>
          <a class="brand" href="/"><img src="/assets/icon.svg" alt="" />Drover</a>
          <nav>${navigation}</nav>
        </header>
        <p id="stale" class="banner bad" role="alert" hidden>This page is out of date. Trying again…</p>
        ${notice && html`<p class="banner" role="status">${notice}</p>`}
        <main ${live && html`data-live`}>${body}</main>
      </body>
    </html>`;
}
