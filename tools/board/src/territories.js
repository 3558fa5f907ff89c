// Which land belongs to which territory.

/** @import { Line } from "./plane.js" */

/**
 * Each territory's countries, by their Natural Earth names. Countries left out are not drawn.
 * @type {Record<string, string>}
 */
export const COUNTRIES = {
  Alberta: "Canada",
  "Western United States": "United States of America",
  Greenland: "Greenland",
  "Central America": "Mexico, Guatemala, Belize, Honduras, El Salvador, Nicaragua, Costa Rica, Panama, Cuba, Haiti, Dominican Rep.",
  Venezuela: "Venezuela, Colombia, Guyana, Suriname",
  Peru: "Peru, Ecuador, Bolivia, Paraguay",
  Brazil: "Brazil",
  Argentina: "Argentina, Chile, Uruguay",
  Iceland: "Iceland",
  "Great Britain": "United Kingdom, Ireland",
  Scandinavia: "Norway, Sweden, Finland",
  "Western Europe": "France, Spain, Portugal, Andorra",
  "Northern Europe": "Germany, Poland, Denmark, Netherlands, Belgium, Luxembourg, Czechia, Slovakia",
  "Southern Europe": `Italy, Switzerland, Austria, Hungary, Slovenia, Croatia, Bosnia and Herz., Serbia,
    Montenegro, Kosovo, Albania, Macedonia, Greece, Bulgaria, Romania`,
  Ukraine: "Russia, Ukraine, Belarus, Moldova, Estonia, Latvia, Lithuania, Georgia, Armenia, Azerbaijan",
  "North Africa": `Morocco, W. Sahara, Algeria, Tunisia, Mauritania, Mali, Niger, Chad, Senegal, Gambia,
    Guinea-Bissau, Guinea, Sierra Leone, Liberia, Côte d'Ivoire, Burkina Faso, Ghana, Togo, Benin, Nigeria`,
  Egypt: "Egypt, Libya",
  "East Africa": "Sudan, S. Sudan, Eritrea, Djibouti, Ethiopia, Somalia, Somaliland, Kenya, Uganda, Tanzania",
  Congo: "Cameroon, Central African Rep., Eq. Guinea, Gabon, Congo, Dem. Rep. Congo, Rwanda, Burundi",
  "South Africa": "Angola, Zambia, Malawi, Mozambique, Zimbabwe, Botswana, Namibia, South Africa, Lesotho, eSwatini",
  Madagascar: "Madagascar",
  "Middle East": `Turkey, Syria, Lebanon, Israel, Palestine, Jordan, Iraq, Iran, Kuwait, Saudi Arabia,
    Qatar, United Arab Emirates, Oman, Yemen`,
  Afghanistan: "Afghanistan, Kazakhstan, Uzbekistan, Turkmenistan, Kyrgyzstan, Tajikistan",
  India: "India, Pakistan, Nepal, Bhutan, Bangladesh, Sri Lanka, Siachen Glacier",
  China: "China, Taiwan",
  Mongolia: "Mongolia, North Korea, South Korea",
  Japan: "Japan",
  Siam: "Myanmar, Thailand, Laos, Cambodia, Vietnam, Malaysia",
  Indonesia: "Indonesia, Brunei",
  "New Guinea": "Papua New Guinea",
  "Western Australia": "Australia",
};

/**
 * Each cut, in order, gives `to` the land of `from` that lies inside an area. The area is a
 * polygon of "longitude latitude" corners; east of the date line, Asia's longitudes go on past 180.
 * The lines are drawn so that territories meet just where the game has a border.
 * @type {{ from: string[], to: string, area: string }[]}
 */
export const CUTS = [
  { from: ["Western United States"], to: "Alaska", area: "-175 51, -125 51, -125 75, -175 75" },
  { from: ["Alberta"], to: "Alaska", area: "-145 75, -137 75, -137 64, -133 62, -130 59.5, -128.5 56.5, -131 54, -145 54" },
  { from: ["Alberta"], to: "Northwest Territory", area: "-145 59.5, -88 59.5, -80 63.5, -72 63.2, -62 60.8, -55 70, -55 85, -145 85" },
  { from: ["Alberta"], to: "Quebec", area: "-79.7 65, -79.7 47.5, -77 45.8, -74.5 45.3, -74 42, -50 42, -50 65" },
  { from: ["Alberta"], to: "Ontario", area: "-103 62, -103 40, -70 40, -70 62" },
  {
    from: ["Western United States"],
    to: "Eastern United States",
    area: "-95 52, -95 43, -96 41, -97 37, -103 37, -103 25, -80 22, -60 40, -60 52",
  },
  { from: ["Ukraine"], to: "Northern Europe", area: "18 53.5, 23 53.5, 23 55.4, 18 55.4" },
  {
    from: ["Ukraine"],
    to: "Ural",
    area: "57 48, 57 53, 58.5 56, 58 59, 59 62, 59.5 65, 63 67, 65 69.5, 66 74, 70 80, 195 85, 195 40, 57 40",
  },
  { from: ["Afghanistan"], to: "Ural", area: "70 56, 71 52, 74 49.5, 75.5 46, 78 44, 80.5 43.5, 92 43.5, 92 56" },
  {
    from: ["Ural"],
    to: "Siberia",
    area: "77 80, 78 71, 81 68, 81 65, 84.5 62, 84 58, 86 55, 84 51.5, 85.5 46.5, 100 40, 195 40, 195 85",
  },
  { from: ["Mongolia"], to: "Siberia", area: "85 53, 85 42, 95 42, 95.5 46, 98 49, 99 53" },
  { from: ["China"], to: "Ural", area: "79 50, 79 43.5, 82 43.6, 86 44.8, 85.5 46.5, 84.7 49.5" },
  { from: ["China"], to: "Siberia", area: "84.7 49.5, 85.5 46.5, 86 44.8, 89 44.3, 92 45.2, 92 50" },
  {
    from: ["Siberia"],
    to: "Irkutsk",
    area: "103 48, 102 52, 100 54.5, 101.5 58, 106 60, 108 63, 107 66, 111 69, 113 73.5, 118 80, 195 80, 195 40, 103 40",
  },
  {
    from: ["Irkutsk"],
    to: "Kamchatka",
    area: "124 50, 125 54.5, 128 57, 130 60.5, 136 63, 143 64.5, 148 66.5, 151 69, 153 73, 195 75, 195 40, 125 40",
  },
  { from: ["Irkutsk"], to: "Yakutsk", area: "100 63, 108 63, 114 63, 120 61.5, 126 61.5, 130 60.5, 170 59, 170 80, 100 80" },
  { from: ["China"], to: "Mongolia", area: "100 44, 103 40.5, 108 39.5, 113 40.8, 117 41, 120 39.8, 122 38.3, 140 38.3, 140 56, 100 56" },
  // Two narrow strips that would look like drawing errors.
  { from: ["Congo"], to: "North Africa", area: "12 9.3, 17 8, 17 14, 12 14" },
  { from: ["Congo"], to: "South Africa", area: "26 -11.5, 31 -11, 31 -14, 26 -14" },
  { from: ["Western Australia"], to: "Eastern Australia", area: "135.5 -8, 134.5 -18, 135 -26, 133.5 -32, 133.5 -45, 160 -45, 160 -8" },
];

/** @type {(area: string) => Line} */
export function parsePolygon(area) {
  /** @type {Line} */
  const points = area.split(",").map((corner) => {
    const [longitude, latitude] = corner.trim().split(" ");
    return [Number(longitude), Number(latitude)];
  });
  return [...points, points[0]];
}
