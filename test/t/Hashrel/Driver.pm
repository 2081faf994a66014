# A connection that speaks the wire protocol, as an application's driver does.
#
# psql can neither name a portal nor fetch a part of one.
package Hashrel::Driver;

use strict;
use warnings FATAL => 'all';

use IO::Select;
use IO::Socket::UNIX;
use PostgreSQL::Test::Utils;

my $protocol_3_0 = 3 << 16;

sub new
{
	my ($class, $node) = @_;
	my $socket = IO::Socket::UNIX->new(Peer => $node->host . '/.s.PGSQL.' . $node->port)
	  or die "cannot connect: $!";
	my $self = bless { socket => $socket, buffer => '', notices => [] }, $class;

	$self->put('', pack 'N(Z*)*',
		$protocol_3_0, user => scalar getpwuid($>), database => 'postgres', '');
	$self->results;
	return $self;
}

sub put
{
	my ($self, $type, $body) = @_;

	$self->{socket}->print($type, pack('N', 4 + length $body), $body);
	return;
}

sub get
{
	my ($self, $bytes) = @_;

	while (length $self->{buffer} < $bytes)
	{
		IO::Select->new($self->{socket})->can_read($PostgreSQL::Test::Utils::timeout_default)
		  or die 'the server does not answer';
		sysread $self->{socket}, $self->{buffer}, 65536, length $self->{buffer}
		  or die 'the server closed the connection';
	}
	return substr $self->{buffer}, 0, $bytes, '';
}

sub row_as_text
{
	my ($count, $rest) = unpack 'n a*', $_[0];
	my @values;

	for (1 .. $count)
	{
		my $length = unpack 'l>', substr $rest, 0, 4, '';

		push @values, $length < 0 ? 'NULL' : substr $rest, 0, $length, '';
	}
	return join '|', @values;
}

# The rows until the server is ready again.  An error is a row too.
sub results
{
	my ($self) = @_;
	my @rows;

	while (1)
	{
		my ($type, $length) = unpack 'a N', $self->get(5);
		my $body = $self->get($length - 4);

		return @rows if $type eq 'Z';
		push @rows, row_as_text($body) if $type eq 'D';
		next if $type !~ /[EN]/;

		my %field = unpack '(a Z*)*', $body =~ s/\0\z//r;
		push @{ $field{V} eq 'NOTICE' ? $self->{notices} : \@rows }, "$field{V}: $field{M}";
	}
}

sub attempt
{
	my ($self, $sql) = @_;

	$self->put('Q', "$sql\0");
	return $self->results;
}

# As attempt(), but any trouble ends the test.
sub query
{
	my ($self, $sql) = @_;
	my @rows = $self->attempt($sql);

	die join "\n", $sql, @rows if grep { /^(?:WARNING|ERROR): / } @rows;
	return @rows;
}

# Parse, Bind and Sync.  Only a transaction block keeps the portal open.
sub open_portal
{
	my ($self, $portal, $sql) = @_;

	$self->put('P', pack 'Z* Z* n', '', $sql, 0);
	$self->put('B', pack 'Z* Z* n3', $portal, '', 0, 0, 0);
	$self->put('S', '');
	return $self->results;
}

# Execute and Sync.  A count of 0 asks for all rows.
sub fetch
{
	my ($self, $portal, $count) = @_;

	$self->put('E', pack 'Z* N', $portal, $count);
	$self->put('S', '');
	return $self->results;
}

# The notices since the last call.
sub notices { return splice @{ $_[0]->{notices} }; }

sub quit
{
	my ($self) = @_;

	$self->put('X', '');
	close $self->{socket};
	return;
}

1;
