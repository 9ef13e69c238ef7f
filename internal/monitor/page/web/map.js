// The simulated robot's world, from above, with y upwards.
import { byId, set, setText, shape } from "./dom.js";

let drawn = {};
let seen = null; // the bounds of all that has been shown; they only grow, so the map holds still

export function drawMap(model) {
  const { map } = model.sample;
  set(byId("world"), { hidden: !map });
  if (!map) return;
  const { width, height } = byId("map").getBoundingClientRect();
  if (map === drawn.map && width === drawn.width) return;
  if (model.trail !== drawn.trail) seen = null; // the story has begun anew, perhaps in another place
  drawn = { map, width, trail: model.trail };
  const { robot, goal, base, obstacles = [], walls = [] } = map;
  seen ??= walls[0] ?? { left: robot.x - 2, right: robot.x + 2, bottom: robot.y - 1, top: robot.y + 1 };
  const corners = (wall) => [{ x: wall.left, y: wall.top }, { x: wall.right, y: wall.bottom }];
  for (const { x, y } of [robot, goal, base, ...model.trail, ...obstacles, ...walls.flatMap(corners)].filter(Boolean)) {
    seen = { left: Math.min(seen.left, x), right: Math.max(seen.right, x), bottom: Math.min(seen.bottom, y), top: Math.max(seen.top, y) };
  }

  const margin = walls.length ? 12 : 56; // room for the labels, which walls enclose
  const scale = Math.min((width - margin) / (seen.right - seen.left), (height - margin) / (seen.top - seen.bottom)); // pixels a metre
  const at = ({ x, y }) => [width / 2 + (x - (seen.left + seen.right) / 2) * scale, height / 2 - (y - (seen.bottom + seen.top) / 2) * scale];
  const put = (place, ...shapes) => shape("g", { transform: `translate(${at(place)})` }, ...shapes);
  const label = (text, y) => shape("text", { y, "font-size": 11 }, text);
  const square = 10 ** Math.ceil(Math.log10(12 / scale)); // metres

  const shapes = [
    shape("path", { class: "grid", d: grid(at({ x: 0, y: 0 }), square * scale, width, height) }),
    ...walls.map((wall) => put(corners(wall)[0], shape("rect", { class: "wall", width: (wall.right - wall.left) * scale, height: (wall.top - wall.bottom) * scale }))),
    base && put(base, shape("rect", { class: "base", x: -10, y: -10, width: 20, height: 20, rx: 4 }), label("base", 23)),
    shape("polyline", { class: "trail", points: model.trail.map(at).join(" ") }),
    goal && shape("path", { class: "heading", d: `M${at(robot)}L${at(goal)}` }),
    goal && put(goal, shape("circle", { class: "target", r: 6 }), label("goal", -14)),
    ...obstacles.map((o) => put(o, shape("circle", { class: "obstacle", r: Math.max(3, o.radius * scale) }))),
    put(robot, shape("path", { class: "robot", d: "M9 0L-8 8L-4 0L-8-8Z", transform: `rotate(${(-robot.yaw * 180) / Math.PI})` })),
  ];
  byId("map").replaceChildren(...shapes.filter(Boolean));
  setText(byId("map-note"), `x ${robot.x.toFixed(1)}, y ${robot.y.toFixed(1)}; ${square} m squares`);
}

function grid([originX, originY], step, width, height) {
  let path = "";
  if (!(step >= 1)) return path;
  for (let x = originX % step; x < width; x += step) path += `M${x} 0V${height}`;
  for (let y = originY % step; y < height; y += step) path += `M0 ${y}H${width}`;
  return path;
}
