import { Select as Radix } from "radix-ui";

export function Select({ id, placeholder, options, ...props }) {
  return (
    <Radix.Root {...props}>
      <Radix.Trigger id={id} className="flex border disabled:opacity-50">
        <Radix.Value placeholder={placeholder} />
      </Radix.Trigger>
      <Radix.Portal>
        <Radix.Content position="popper" className="bg-popover border">
          {Object.entries(options).map(([value, label]) => (
            <Radix.Item key={value} value={value} className="relative flex data-[disabled]:opacity-50">
              <Radix.ItemText>{label}</Radix.ItemText>
            </Radix.Item>
          ))}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
