import { Check, Trash2 } from "lucide-react";
import { Checkbox, RadioGroup, Slider, Switch, Tabs } from "radix-ui";
import { useState } from "react";
import { Button } from "../components/ui/button";
import { Popover, PopoverContent, PopoverTrigger } from "../components/ui/popover";

const PARCELS = [
  { name: "Teapot", size: "Small" },
  { name: "Bookcase", size: "Large" },
  { name: "Candles", size: "Small" },
];

// Its state is in the page, and nothing is sent.
export default function Packing() {
  const [parcels, setParcels] = useState(PARCELS);
  const [size, setSize] = useState("All");
  const [padding, setPadding] = useState(2);
  const [carrier, setCarrier] = useState("Rail");
  const [insured, setInsured] = useState(false);
  const [wrapped, setWrapped] = useState(false);
  const price = padding + (carrier === "Air" ? 30 : 10) + (insured ? 7 : 0) + (wrapped ? 3 : 0);

  return (
    <>
      <h1>Packing</h1>
      <Tabs.Root defaultValue="parcels">
        <Tabs.List className="flex">
          <Tabs.Trigger value="parcels">Parcels</Tabs.Trigger>
          <Tabs.Trigger value="quote">Quote</Tabs.Trigger>
        </Tabs.List>
        <Tabs.Content value="parcels">
          <div className="flex">
            {["All", "Small", "Large"].map((each) => (
              <Button key={each} lit={each === size} onClick={() => setSize(each)}>
                {each}
              </Button>
            ))}
          </div>
          <div className="grid">
            {parcels
              .filter((parcel) => size === "All" || parcel.size === size)
              .map((parcel) => (
                <div key={parcel.name} className="flex border">
                  <h3>{parcel.name}</h3>
                  <p>{parcel.size}</p>
                  <Button onClick={() => setParcels(parcels.filter((other) => other !== parcel))}>
                    <Trash2 />
                  </Button>
                </div>
              ))}
          </div>
        </Tabs.Content>
        <Tabs.Content value="quote" className="grid">
          <div className="flex">
            <span>Padding</span>
            <Slider.Root className="relative flex w-48" max={9} value={[padding]} onValueChange={([value]) => setPadding(value)}>
              <Slider.Track>
                <Slider.Range />
              </Slider.Track>
              <Slider.Thumb className="size-4 bg-primary" />
            </Slider.Root>
          </div>
          <RadioGroup.Root className="flex" value={carrier} onValueChange={setCarrier}>
            <RadioGroup.Item id="rail" value="Rail" className="size-4" />
            <label htmlFor="rail">Rail</label>
            <RadioGroup.Item id="air" value="Air" className="size-4" />
            <label htmlFor="air">Air</label>
          </RadioGroup.Root>
          <div className="flex">
            <div>
              <label>Insured</label>
              <p>Against loss and breakage</p>
            </div>
            <Switch.Root className="size-4" checked={insured} onCheckedChange={setInsured} />
          </div>
          <div className="flex">
            <Checkbox.Root id="wrapped" className="size-4" checked={wrapped} onCheckedChange={setWrapped}>
              <Checkbox.Indicator>
                <Check />
              </Checkbox.Indicator>
            </Checkbox.Root>
            <label htmlFor="wrapped">Gift wrap</label>
          </div>
          <p>It costs ${price} a parcel.</p>
          <Popover>
            <PopoverTrigger asChild>
              <Button>Terms</Button>
            </PopoverTrigger>
            <PopoverContent>Prices hold for a week.</PopoverContent>
          </Popover>
        </Tabs.Content>
      </Tabs.Root>
    </>
  );
}
