// Where everything goes on the board.

import { scaledMiller, thinPlateSpline } from "./projection.js";

/** @import { Box, Point } from "./plane.js" */
/** @import { ControlPoint, Projection } from "./projection.js" */

export const WIDTH = 1600;
export const HEIGHT = 900;

const AMERICAS = thinPlateSpline([
  [-168, 66, 38, 138], [-156, 71, 85, 98], [-141, 60, 135, 185], [-123, 49, 180, 268],
  [-117, 32.5, 195, 368], [-95, 49, 305, 270], [-95, 72, 315, 92], [-56, 52, 488, 248],
  [-78, 62, 388, 186], [-81, 25, 380, 412], [-97, 26, 292, 405], [-105, 20, 243, 448],
  [-96, 16, 292, 478], [-78, 8, 378, 522], [-35, -7, 572, 610], [-81, -5, 355, 595],
  [-70, -18, 408, 662], [-68, -55, 432, 868], [-56, -35, 482, 755], [-74, -42, 392, 790],
]);

/**
 * Africa and Eurasia share these, so that they still meet at Sinai.
 * @type {ControlPoint[]}
 */
const SINAI = [[34.2, 31.3, 955, 508], [34.9, 29.5, 960, 521]];

const EURASIA = thinPlateSpline([
  ...SINAI,
  [-9, 37, 632, 472], [-9, 43, 634, 418], [-4.7, 48.4, 676, 372], [2, 51, 732, 342],
  [3, 42.5, 732, 425], [10, 57.6, 792, 268], [5, 60, 755, 228], [26, 71, 880, 98],
  [30, 60, 915, 228], [19, 50, 855, 352], [16, 38, 832, 472], [29, 41, 920, 432],
  [50, 40, 1035, 425], [60, 68, 1055, 140], [60, 52, 1072, 300], [44, 12.7, 1028, 615],
  [60, 22, 1098, 555], [77.5, 8, 1182, 630], [90, 22, 1242, 528], [104, 1.3, 1322, 660],
  [109, 13, 1358, 582], [122, 31, 1402, 452], [132, 43, 1428, 345], [157, 51, 1512, 268],
  [190, 66, 1572, 122], [104, 77.7, 1232, 55], [105, 52, 1278, 288], [140, 72, 1385, 92],
]);

const AFRICA = thinPlateSpline([
  ...SINAI,
  [-5.8, 35.8, 668, 506], [10, 37, 768, 500], [19, 30.3, 836, 535], [-17.4, 14.7, 636, 616],
  [9.5, 4, 778, 672], [20, -34.8, 848, 872], [51, 12, 1035, 648], [43, 11.6, 988, 643],
  [37, 21, 957, 582], [40.5, -15, 968, 768],
]);

/** Honshu is widened in the middle, where the badge goes. */
const JAPAN = thinPlateSpline([
  [141.9, 45.5, 1532, 322], [145.5, 43.3, 1564, 342], [141, 41.4, 1527, 364], [137, 37.3, 1496, 402],
  [140.8, 35.7, 1536, 432], [135.8, 33.5, 1496, 456], [131, 34.4, 1462, 440], [130.7, 31, 1458, 474],
]);

/** @type {Record<string, Projection>} */
export const MAINLANDS = {
  "North America": AMERICAS,
  "South America": AMERICAS,
  Europe: EURASIA,
  Asia: EURASIA,
  Africa: AFRICA,
  Australia: scaledMiller([134, -26], [1448, 790], [5.2, 4.8]),
};

/**
 * Land that lies wholly inside a box of longitudes and latitudes uses `project` instead of its
 * mainland's projection, and belongs to `territory` if that is given. The first box that fits wins.
 * `coastMargin` moves the coast out by that many units, to make room for a badge.
 * @type {{ box: Box, project: Projection, territory?: string, coastMargin?: number }[]}
 */
export const ISLANDS = [
  { box: [-25, 63, -13, 67], project: scaledMiller([-19, 65], [672, 166], [7, 10]), coastMargin: 1.5 },
  { box: [-75, 59, -10, 84], territory: "Greenland", project: scaledMiller([-42, 72], [556, 98], [2.9, 2.8]) },
  { box: [-91, 61, -60, 74.2], project: scaledMiller([-80, 70], [385, 92], [2.9, 2.9]), coastMargin: 0.5 },
  { box: [-55, 2, -51, 6], territory: "Venezuela", project: AMERICAS }, // French Guiana
  { box: [-86, 7, -77, 11.3], project: AMERICAS, coastMargin: 2.5 }, // Costa Rica and Panama
  { box: [-11, 51, -5.3, 55.5], project: scaledMiller([-8, 53.4], [612, 288], [7, 8]) },
  { box: [-8, 49.9, 2, 59], project: scaledMiller([-2, 54], [668, 282], [9.2, 8.2]), coastMargin: 1.5 },
  { box: [43, -26, 51, -11], project: scaledMiller([47, -19], [1040, 795], [8, 7.2]), coastMargin: 1 },
  { box: [129, 30, 146, 46], project: JAPAN, coastMargin: 2.5 },
  {
    box: [130.5, -11, 151, 0],
    territory: "New Guinea",
    project: scaledMiller([141, -5], [1512, 640], [6, 7.5]),
    coastMargin: 1,
  },
  { box: [95, -6.2, 106.5, 6], project: scaledMiller([101, 0], [1272, 688], [5.5, 5.5]), coastMargin: 1 },
  {
    box: [105, -9, 125.5, 7.5],
    territory: "Indonesia",
    project: scaledMiller([114, 1], [1368, 662], [5.6, 5.8]),
    coastMargin: 1,
  },
];

/**
 * Islands wholly inside these boxes are left out: they would only crowd a route or the edge.
 * @type {Box[]}
 */
export const OMITTED = [
  [-130, 74.3, -60, 84], // Queen Elizabeth Islands
  [-88, 61, -78, 66.2], // the mouth of Hudson Bay
  [5, 74, 160, 84], // the high Arctic
  [50, 70, 70, 78], // Novaya Zemlya
];

/**
 * Where each continent's caption is centred.
 * @type {Record<string, Point>}
 */
export const CAPTIONS = {
  "North America": [105, 440],
  "South America": [290, 710],
  Europe: [765, 78],
  Africa: [690, 760],
  Asia: [1500, 535],
  Australia: [1245, 820],
};
