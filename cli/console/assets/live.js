// Keeps a page current. Everything else works without it.
/* global document, location, history, fetch, DOMParser, setTimeout, AbortSignal */
const EVERY_MS = 2000;

// The token must not stay in the address bar, nor a notice outlive a reload.
const address = new URL(location.href);
for (const name of ['token', 'sent']) address.searchParams.delete(name);
history.replaceState(null, '', address);

/** What the server last sent for each part. The page's own copy differs once a person opens or types something. */
const sent = new Map([...document.querySelectorAll('main > [id]')].map((part) => [part.id, part.outerHTML]));

for (const log of document.querySelectorAll('[data-live] .transcript')) log.scrollTop = log.scrollHeight;
// An answer can take some seconds, and a second click would only be refused.
document.addEventListener('submit', ({ target }) => (target.inert = true));
setTimeout(tick, EVERY_MS);

async function tick() {
  if (!document.querySelector('main[data-live]')) return;
  // A reader's selection would be lost with the part that holds it.
  if (!document.hidden && document.getSelection().isCollapsed) {
    document.getElementById('stale').hidden = await refresh().catch(() => false);
  }
  setTimeout(tick, EVERY_MS);
}

async function refresh() {
  const reply = await fetch(address, { signal: AbortSignal.timeout(30_000) });
  if (!reply.ok) return false;
  const fresh = new DOMParser().parseFromString(await reply.text(), 'text/html').querySelector('main');
  const parts = [...fresh.children];
  if (parts.map(({ id }) => id).join() !== [...sent.keys()].join()) location.replace(address);
  for (const part of parts.filter(({ id }) => sent.has(id))) {
    if (sent.get(part.id) === part.outerHTML) continue;
    sent.set(part.id, part.outerHTML);
    swap(document.getElementById(part.id), part);
  }
  document.querySelector('main').toggleAttribute('data-live', fresh.hasAttribute('data-live'));
  return true;
}

/** A transcript follows its end, unless the reader has scrolled back. */
function swap(old, part) {
  const { scrollTop = 0, scrollHeight = 0, clientHeight = 0 } = old.querySelector('.transcript') ?? {};
  old.replaceWith(part);
  const log = part.querySelector('.transcript');
  if (log) log.scrollTop = scrollHeight - scrollTop - clientHeight < 40 ? log.scrollHeight : scrollTop;
}
