// The address names what is in view by its ids, so that Back works and a link outlives the page.

const currentPlace = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const addressOf = (place) => "#" + new URLSearchParams(place);

// nameUniquely gives each item a key: its name, with more where several have that name.
function nameUniquely(items, name, more) {
  const uses = new Map();
  for (const item of items) uses.set(name(item), (uses.get(name(item)) ?? 0) + 1);
  for (const item of items) item.key = uses.get(name(item)) > 1 ? `${name(item)}.${more(item)}` : name(item);
}
