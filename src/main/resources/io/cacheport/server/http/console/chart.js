// A live line chart over the last few minutes.

import uPlot from './uPlot.esm.js';
import {h} from './dom.js';
import {SECONDS_KEPT} from './live.js';

const HEIGHT = 180;
const FONT = '11px system-ui, sans-serif';
const compact = new Intl.NumberFormat('en-US', {notation: 'compact', maximumSignificantDigits: 3});

/** Asked at every drawing, so the chart follows a change between light and dark. */
const colour = (name, alpha = '') => () => getComputedStyle(document.body).getPropertyValue(`--${name}`) + alpha;

/**
 * Returns the chart's `element`, and `draw`, which takes a history.
 * Each line has a `label`, a `tone` and `at(history, index)`; a `limit` is dashed.
 */
export function chart({title, lines, unit = '', top, signal}) {
  const element = h('div', {class: 'chart', role: 'img', 'aria-label': `${title}, over the last minutes`});
  const axis = {stroke: colour('muted'), font: FONT, ticks: {show: false}, grid: {stroke: colour('line'), width: 1}};
  const plot = new uPlot({
    width: 300,
    height: HEIGHT,
    padding: [10, 4, 0, 0],
    cursor: {y: false, drag: {x: false, y: false}},
    scales: {
      x: {range: (_, first, last) => [last - Math.min(SECONDS_KEPT, Math.max(last - first, 60)), last]},
      y: {range: (_, least, most) => [0, top ?? Math.max(most * 1.1, 4)]},
    },
    axes: [
      {...axis, size: 26, space: 80, grid: {show: false}, values: '{HH}:{mm}:{ss}'},
      {...axis, size: 44, values: (_, ticks) => ticks.map(tick => compact.format(tick) + unit)},
    ],
    series: [{class: 'time'}, ...lines.map(({label, tone, limit}) => ({
      label,
      stroke: colour(tone),
      fill: limit ? null : colour(tone, '14'),
      dash: limit ? [5, 5] : null,
      width: limit ? 1 : 2,
      points: {show: false},
      value: (self, value, series, index) => {
        const shown = index == null ? self.data[series]?.at(-1) : value;
        return shown == null ? '–' : compact.format(shown) + unit;
      },
    }))],
  }, [], element);

  const resized = new ResizeObserver(() =>
    requestAnimationFrame(() => signal.aborted || plot.setSize({width: element.clientWidth, height: HEIGHT})));
  resized.observe(element);
  signal.addEventListener('abort', () => {
    resized.disconnect();
    plot.destroy();
  });
  return {
    element,
    draw: history => plot.setData([
      history.map(status => status.at),
      ...lines.map(line => history.map((_, index) => line.at(history, index))),
    ]),
  };
}
