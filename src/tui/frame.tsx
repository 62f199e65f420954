import { Box, Text, useInput } from 'ink';
import type { ReactElement } from 'react';
import { parseKeys } from './keys.js';
import { keyLabel, type Navigator } from './navigator.js';
import type { Binding, Size } from './screen.js';
import { column, fit, styled, measureWidth, wrap, type Line, type Span } from './text.js';

interface FrameProps {
  navigator: Navigator;
  size: Size;
  colour: boolean;
}

const MIN_SIZE: Size = { width: 30, height: 8 };
const NOTICE_ROWS = 3;

/** The whole terminal: the title, the top screen's body, a notice if there is one, and the keys. */
export function Frame({ navigator, size, colour }: FrameProps): ReactElement {
  useInput((input, key) => parseKeys(input, key).forEach((each) => navigator.press(each)));
  const { width, height } = size;
  const { screen } = navigator;
  if (!screen || width < MIN_SIZE.width || height < MIN_SIZE.height)
    return <Row spans={fit(screen ? ['Too small. ctrl-c quits.'] : navigator.notice, width)} colour={colour} />;

  const room = height - 4;
  const { lines, cursor, position = '' } = screen.body({ width, height: room });
  const notice = wrap({ text: navigator.notice }, width).slice(0, NOTICE_ROWS);
  const title = [...column(screen.title(), width - position.length - 1), styled('dim', ` ${position}`)];
  return (
    <Box flexDirection="column" width={width} height={height}>
      <Row spans={title} colour={colour} />
      <Row spans={[styled('dim', '─'.repeat(width))]} colour={colour} />
      <Box flexDirection="column" flexGrow={1}>
        {lines.slice(0, room + 1 - notice.length).map((line, index) => (
          <Row
            key={index}
            spans={(index === cursor ? column : fit)(line, width)}
            colour={colour}
            selected={index === cursor}
          />
        ))}
      </Box>
      {notice.map((spans, index) => (
        <Row key={index} spans={spans} colour={colour} />
      ))}
      <Row spans={keyRow(...navigator.bindings(), width)} colour={colour} />
    </Box>
  );
}

function Row({ spans, colour, selected }: { spans: Span[]; colour: boolean; selected?: boolean }): ReactElement {
  return (
    <Box height={1} flexShrink={0}>
      <Text wrap="truncate" inverse={colour && selected}>
        {spans.map(({ text, style }, index) =>
          !colour || !style || selected ? (
            text
          ) : (
            <Text
              key={index}
              {...(style === 'dim' ? { dimColor: true } : style === 'bold' ? { bold: true } : { color: style })}
            >
              {text}
            </Text>
          ),
        )}
      </Text>
    </Box>
  );
}

/** As many key hints as fit. The last two (help and quit) are always kept. */
function keyRow(own: Binding[], common: Binding[], width: number): Span[] {
  const hints = [...own, ...common]
    .filter((each) => each.hint)
    .map((each): Line => [styled('cyan', keyLabel(each)), styled('dim', ` ${each.hint}`)]);
  const joined = (): Line => hints.flatMap((hint, index) => (index > 0 ? ['  ', ...hint] : hint));
  while (hints.length > 2 && measureWidth(joined()) > width) hints.splice(-3, 1);
  return fit(joined(), width);
}
