import { Popover as Radix } from "radix-ui";

export const Popover = Radix.Root;
export const PopoverTrigger = Radix.Trigger;
export const PopoverContent = (props) => (
  <Radix.Portal>
    <Radix.Content className="bg-popover border" {...props} />
  </Radix.Portal>
);
