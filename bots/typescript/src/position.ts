import { required } from "./error.js";
import type { Diplomacy, Prompt } from "../generated/arbiter/v1/play.js";
import type { Event, Said, TruceEnd } from "../generated/risk/v1/event.js";
import type { Card, Game, Map as GameMap, Mission } from "../generated/risk/v1/game.js";
import type { Rejection } from "../generated/risk/v1/order.js";
import type { Legal, MissionProgress, View } from "../generated/risk/v1/view.js";
import { battleOdds } from "./odds.js";

/** The owners that a territory can have besides a seat. */
export const Owner = { NOBODY: -1, NEUTRAL: -2, HIDDEN: -3 } as const;

/** One of the seat's missions, which is complete when `have` reaches `need`. */
export type HeldMission = Mission & MissionProgress;

function lookUp<T>(list: readonly T[], id: number, what: string): T {
  const item = list[id];
  if (item === undefined) throw new RangeError(`there is no ${what} ${id}`);
  return item;
}

/** A decision to make: what the seat sees, what it may do, and helpers. Ids count from 0. */
export class Position {
  readonly map: GameMap;
  readonly view: View;
  /** The orders that would be accepted. */
  readonly legal: Legal;
  /** What happened since the last decision that this seat made. */
  readonly events: Event[];
  /** How many older events were left out, because there were too many. */
  readonly eventsSkipped: number;
  /** Why the last order was refused, if this is the same decision again. */
  readonly rejection: Rejection | undefined;
  /** What is on the seat's clock, if there is one. */
  readonly timeLeftMs: number | undefined;
  /** The seat's truces and offers as the arbiter sent them, if the rule option `talk` is on. */
  readonly diplomacy: Diplomacy | undefined;

  constructor(
    /** The map, rules and mission piles. */
    readonly game: Game,
    prompt: Prompt,
  ) {
    this.map = required(game.map, "a map");
    this.view = required(prompt.view, "a view");
    this.legal = required(prompt.legal, "legal moves");
    this.events = prompt.events;
    this.eventsSkipped = prompt.eventsSkipped;
    this.rejection = prompt.rejection;
    this.timeLeftMs = prompt.timeLeftMs;
    this.diplomacy = prompt.diplomacy;
  }

  /** The territory's name. */
  name(territory: number): string {
    return lookUp(this.map.territories, territory, "territory").name;
  }

  /** The seat that holds it, or one of {@link Owner}. */
  owner(territory: number): number {
    return lookUp(this.view.owners, territory, "territory");
  }

  /** The armies on it; 0 where fog hides them. */
  armies(territory: number): number {
    return lookUp(this.view.armies, territory, "territory");
  }

  isMine(territory: number): boolean {
    return this.owner(territory) === this.view.seat;
  }

  /** The territories that a seat is seen to hold; this seat's unless another is named. */
  territories(seat = this.view.seat): number[] {
    return [...this.view.owners.keys()].filter((territory) => this.owner(territory) === seat);
  }

  /** Where armies can go from `territory`. On some maps a border is one-way. */
  neighbours(territory: number): readonly number[] {
    return lookUp(this.map.territories, territory, "territory").neighbours;
  }

  /** The neighbours of `territory` that this seat does not hold. */
  targets(territory: number): number[] {
    return this.neighbours(territory).filter((neighbour) => !this.isMine(neighbour));
  }

  /** This seat's territories that have a target. */
  borders(): number[] {
    return this.territories().filter((territory) => this.targets(territory).length > 0);
  }

  /** The continent's territories that a seat is not seen to hold. */
  missing(continent: number, seat = this.view.seat): number[] {
    const { territories } = lookUp(this.map.continents, continent, "continent");
    return territories.filter((territory) => this.owner(territory) !== seat);
  }

  /** The continents that a seat holds whole. Nobody holds an empty one. */
  continents(seat = this.view.seat): number[] {
    return this.map.continents.flatMap(({ territories }, continent) =>
      territories.length > 0 && this.missing(continent, seat).length === 0 ? [continent] : [],
    );
  }

  /** The armies that a seat's territories and continents would bring at the start of a turn. */
  income(seat = this.view.seat): number {
    return this.continents(seat).reduce(
      (armies, continent) => armies + lookUp(this.map.continents, continent, "continent").bonus,
      Math.max(3, Math.floor(this.territories(seat).length / 3)),
    );
  }

  /** A shortest path, with both ends, that enters only territories which `allowed` accepts. */
  path(
    source: number,
    target: number,
    allowed: (territory: number) => boolean = () => true,
  ): number[] | undefined {
    // A Map's loop also visits the entries that it adds, so the Map is the search's queue.
    const paths = new Map([[source, [source]]]);
    for (const [territory, path] of paths) {
      if (territory === target) return path;
      for (const next of this.neighbours(territory)) {
        if (!paths.has(next) && allowed(next)) paths.set(next, [...path, next]);
      }
    }
    return undefined;
  }

  /** The exact chance that an attack to the end from `source` takes `target`. */
  odds(source: number, target: number): number {
    return battleOdds(Math.max(0, this.armies(source) - 1), this.armies(target)).conquest;
  }

  /** This seat's cards. The sets among them, and their worth, are in `legal.trades`. */
  hand(): (Card & { id: number })[] {
    return this.view.hand.map((id) => ({ id, ...lookUp(this.map.cards, id, "card") }));
  }

  /** Whether the hand is too large to do anything but trade. */
  mustTrade(): boolean {
    return this.legal.trades.length > 0 && this.legal.deploy === undefined;
  }

  /** This seat's unclaimed missions, with their goals and progress. */
  missions(): HeldMission[] {
    return this.view.missions.map((progress) => ({
      ...lookUp(this.game.missions, progress.mission, "mission"),
      ...progress,
    }));
  }

  /** By seat with which this one has a truce: the last round in which our turn is under it. */
  truces(): Map<number, number> {
    return new Map(this.diplomacy?.truces.map(({ seat, lastRound }) => [seat, lastRound]));
  }

  /** By seat that has offered this one a truce: for how many rounds. */
  offers(): Map<number, number> {
    const offers = this.diplomacy?.offers.filter(({ to }) => to === this.view.seat);
    return new Map(offers?.map(({ seat, rounds }) => [seat, rounds]));
  }

  /** Each `seat` that has broken a truce in this game, and the `other` that it attacked. */
  betrayals(): TruceEnd[] {
    return this.diplomacy?.betrayals ?? [];
  }

  /** What other seats said since the last decision. It need not be true. */
  messages(): Said[] {
    return this.events.flatMap(({ said }) => (said && said.seat !== this.view.seat ? [said] : []));
  }
}
