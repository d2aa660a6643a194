export interface Buoy {
  id: number;
  name: string;
  depth: number;
}

export const buoys: Buoy[] = [];
